//! What shows while there is no character: the login form, or the state of the connection.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Context, TextEdit, Ui};
use tickrealm_net::{prelude::*, socket::NewCertificate};
use tickrealm_online::prelude::*;

use crate::{layout::anchored_window, theme::*};

const WIDTH: f32 = 340.0;

/// What is typed on the login screen. Insert one to fill it in beforehand.
#[derive(Resource, Clone, Default)]
pub struct LoginForm {
    /// The account's name.
    pub name: String,
    /// The world to ask for. If it is empty, the server chooses.
    pub world: String,
    mode: FormMode,
    password: String,
    /// The repeated password when registering, or the new password when changing it.
    second_password: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum FormMode {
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
    anchored_window(context, "login", Align2::CENTER_CENTER, egui::Vec2::ZERO, |ui| {
        ui.set_width(WIDTH);
        if let Some(certificate) = world.get_resource().and_then(Login::new_certificate).cloned() {
            return show_certificate_prompt(ui, &certificate, world);
        }
        match (server, reason) {
            (Some(server), reason) if !is_busy => {
                let mut form = world.get_resource_or_init::<LoginForm>();
                if let Some(credentials) = form.show(ui, &server, reason) {
                    let chosen = Some(form.world.trim().to_owned()).filter(|it| !it.is_empty());
                    let login = Login::new(server, form.name.trim(), credentials).in_world(chosen);
                    world.insert_resource(login.with_certificate_prompt());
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
                ui.label(caption(why.unwrap_or_default()));
                if server.is_some() && ui.button("Cancel").clicked() {
                    world.remove_resource::<Login>();
                    world.remove_resource::<ServerLink>();
                }
            }
        }
    });
}

fn show_certificate_prompt(ui: &mut Ui, certificate: &NewCertificate, world: &mut World) {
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
        ui.label(caption(server.address().map(ToString::to_string).unwrap_or_default()));
        ui.horizontal(|ui| {
            for (mode, title) in [
                (FormMode::LogIn, "Log in"),
                (FormMode::Register, "New account"),
                (FormMode::ChangePassword, "New password"),
            ] {
                ui.selectable_value(&mut self.mode, mode, title);
            }
        });
        let mut field = |label: &str, text: &mut String, is_secret| {
            ui.label(caption(label));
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
        match self.mode {
            FormMode::LogIn => {}
            FormMode::Register => _ = field("Password again", &mut self.second_password, true),
            FormMode::ChangePassword => _ = field("New password", &mut self.second_password, true),
        }
        field("World, if you have one in mind", &mut self.world, false);

        let is_mistyped = self.mode == FormMode::Register && self.password != self.second_password;
        if let Some(error) = (is_mistyped && !self.second_password.is_empty())
            .then(|| "The passwords differ.".to_owned())
            .or(reason)
        {
            ui.colored_label(BAD, error);
        }
        ui.add_space(4.0);
        let is_ready = !self.name.trim().is_empty() && !self.password.is_empty() && !is_mistyped;
        let button =
            ui.add_enabled(is_ready, egui::Button::new("Play").min_size(egui::vec2(WIDTH, 30.0)));
        (button.clicked() || (is_ready && ui.input(|input| input.key_pressed(egui::Key::Enter))))
            .then(|| {
                let [password, second_password] = [&mut self.password, &mut self.second_password]
                    .map(|text| Secret::from(std::mem::take(text)));
                match std::mem::take(&mut self.mode) {
                    FormMode::LogIn => Credentials::Password(password),
                    FormMode::Register => Credentials::Register(password),
                    FormMode::ChangePassword => {
                        Credentials::ChangePassword(password, second_password)
                    }
                }
            })
    }
}
