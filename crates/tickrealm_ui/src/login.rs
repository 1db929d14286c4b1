//! What shows while there is no character: the login screen, or why not.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Context, TextEdit, Ui};
use tickrealm_net::{prelude::*, socket::NewCertificate};
use tickrealm_online::prelude::*;

use crate::{layout::framed, theme::*};

const WIDTH: f32 = 340.0;

/// What is typed on the login screen. Insert one to fill it in beforehand.
#[derive(Resource, Clone, Default)]
pub struct LoginForm {
    /// The account's name.
    pub name: String,
    /// The world to ask for. If it is empty, the server chooses.
    pub world: String,
    purpose: Purpose,
    password: String,
    /// The password again, or the new one.
    second: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Purpose {
    #[default]
    LogIn,
    Register,
    ChangePassword,
}

pub(crate) fn show(context: &Context, world: &mut World) {
    let reason = match world.resource::<ConnectionStatus>() {
        ConnectionStatus::Closed(farewell) => Some(farewell.reason.clone()),
        _ => None,
    };
    let (is_busy, server) =
        (world.contains_resource::<Login>(), world.get_resource::<Server>().cloned());
    framed(context, "login", Align2::CENTER_CENTER, egui::Vec2::ZERO, |ui| {
        ui.set_width(WIDTH);
        if let Some(certificate) = world.get_resource().and_then(Login::new_certificate).cloned() {
            return ask_about(ui, &certificate, world);
        }
        match (server, reason) {
            (Some(server), reason) if !is_busy => {
                let mut form = world.get_resource_or_init::<LoginForm>();
                if let Some(credentials) = form.show(ui, &server, reason) {
                    let chosen = Some(form.world.trim().to_owned()).filter(|it| !it.is_empty());
                    let login = Login::new(server, form.name.trim(), credentials).in_world(chosen);
                    world.insert_resource(login.asking_about_certificates());
                }
            }
            (_, Some(reason)) => _ = ui.colored_label(BAD, reason),
            (server, None) => {
                let why = world.resource::<NoticeLog>().iter().next_back().map(str::to_owned);
                ui.label(heading(if why.is_some() {
                    "Coming back…"
                } else {
                    "Entering the world…"
                }));
                ui.label(note(why.unwrap_or_default()));
                if server.is_some() && ui.button("Cancel").clicked() {
                    world.remove_resource::<Login>();
                    world.remove_resource::<ServerLink>();
                }
            }
        }
    });
}

fn ask_about(ui: &mut Ui, certificate: &NewCertificate, world: &mut World) {
    ui.label(heading("Do you trust this server?"));
    ui.label(format!(
        "{} has made its own certificate, so nobody vouches for it. Your password has not been sent.",
        certificate.server
    ));
    ui.label("Ask its owner for the fingerprint in the server's log. It should be:");
    let digits: Vec<_> = certificate.fingerprint.chars().collect();
    for line in digits.chunks(32) {
        let groups: Vec<_> = line.chunks(8).map(String::from_iter).collect();
        ui.monospace(groups.join(" "));
    }
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        if ui.button("Trust it").clicked() {
            world.resource_mut::<Login>().confirm_certificate();
        }
        if ui.button("Cancel").clicked() {
            world.remove_resource::<Login>();
        }
    });
}

impl LoginForm {
    fn show(
        &mut self,
        ui: &mut Ui,
        server: &Server,
        reason: Option<String>,
    ) -> Option<Credentials> {
        ui.label(heading("Welcome"));
        ui.label(note(server.address().map(ToString::to_string).unwrap_or_default()));
        ui.horizontal(|ui| {
            for (purpose, title) in [
                (Purpose::LogIn, "Log in"),
                (Purpose::Register, "New account"),
                (Purpose::ChangePassword, "New password"),
            ] {
                ui.selectable_value(&mut self.purpose, purpose, title);
            }
        });
        let mut field = |label: &str, text: &mut String, is_secret| {
            ui.label(note(label));
            ui.add(
                TextEdit::singleline(text)
                    .id_salt(label)
                    .password(is_secret)
                    .char_limit(128)
                    .desired_width(WIDTH),
            )
        };
        field("Name", &mut self.name, false);
        field("Password", &mut self.password, true);
        match self.purpose {
            Purpose::LogIn => {}
            Purpose::Register => _ = field("Password again", &mut self.second, true),
            Purpose::ChangePassword => _ = field("New password", &mut self.second, true),
        }
        field("World, if you have one in mind", &mut self.world, false);

        let is_mistyped = self.purpose == Purpose::Register && self.password != self.second;
        if let Some(trouble) = (is_mistyped && !self.second.is_empty())
            .then(|| "The passwords differ.".to_owned())
            .or(reason)
        {
            ui.colored_label(BAD, trouble);
        }
        ui.add_space(4.0);
        let is_ready = !self.name.trim().is_empty() && !self.password.is_empty() && !is_mistyped;
        let button =
            ui.add_enabled(is_ready, egui::Button::new("Play").min_size(egui::vec2(WIDTH, 30.0)));
        (button.clicked() || (is_ready && ui.input(|input| input.key_pressed(egui::Key::Enter))))
            .then(|| {
                let [password, second] = [&mut self.password, &mut self.second]
                    .map(|text| Secret::from(std::mem::take(text)));
                match std::mem::take(&mut self.purpose) {
                    Purpose::LogIn => Credentials::Password(password),
                    Purpose::Register => Credentials::Register(password),
                    Purpose::ChangePassword => Credentials::ChangePassword(password, second),
                }
            })
    }
}
