//! What shows while there is no character: the login form, or the state of the connection.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Context, TextEdit, Ui};
use tickrealm_art::theme::Theme;
use tickrealm_core::prelude::*;
use tickrealm_net::{prelude::*, socket::NewCertificate};
use tickrealm_online::{LoginPage, prelude::*};
use tickrealm_presentation::{TitleScene, prelude::*};

use crate::{
    language,
    prelude::*,
    splash::{self, Logo},
    widgets::{anchored_window, caption, heading},
};

const WIDTH: f32 = 340.0;
const SCENE_FADE_SECONDS: f32 = 1.0;
/// The height that the form leaves free for its frame and a margin.
const RESERVED_HEIGHT: f32 = 56.0;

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
    /// Why the certificate of the login page could not be confirmed.
    certificate_error: Option<Phrase>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum FormMode {
    #[default]
    LogIn,
    Register,
    ChangePassword,
}

pub(crate) fn show(context: &Context, world: &mut World) {
    let whole = context.content_rect();
    let (painter, has_scene) = (
        context.layer_painter(egui::LayerId::background()),
        world.contains_resource::<TitleScene>(),
    );
    // The scene is covered until its ground has been built.
    let is_built = has_scene && world.resource::<Loading>().progress().is_none();
    let mut cover = painter.clone();
    cover.set_opacity(
        1.0 - context.animate_bool_with_time("title_scene".into(), is_built, SCENE_FADE_SECONDS)
            * f32::from(has_scene),
    );
    splash::paint_background(&cover);
    // On a wide window the form leaves the middle to the scene.
    let aside = if has_scene {
        (whole.width() / 2.0 - WIDTH).clamp(0.0, 0.27 * whole.width())
    } else {
        0.0
    };
    anchored_window(context, "login", Align2::CENTER_CENTER, egui::vec2(-aside, 0.0), |ui| {
        ui.set_width(WIDTH);
        // It scrolls only if a logo, a long error and many languages come together in a small window.
        let height = (whole.height() - RESERVED_HEIGHT).max(RESERVED_HEIGHT);
        let scroll = egui::ScrollArea::vertical().min_scrolled_height(height).max_height(height);
        scroll.show(ui, |ui| show_contents(ui, world));
    });
}

fn show_contents(ui: &mut Ui, world: &mut World) {
    let logo = Logo::get(ui.ctx(), ui.available_width());
    if let Some(logo) = &logo {
        let (_, rect) = ui.allocate_space(egui::vec2(ui.available_width(), logo.size.y));
        logo.paint(ui.painter(), rect.center());
    }
    let reason = match world.resource::<ConnectionStatus>() {
        ConnectionStatus::Closed(farewell) => Some(farewell.phrase()),
        _ => None,
    };
    let (is_busy, server) =
        (world.contains_resource::<Login>(), world.get_resource::<Server>().cloned());
    if let Some(certificate) = world.get_resource().and_then(Login::new_certificate).cloned() {
        match ask_for_trust(ui, &certificate) {
            Some(true) => world.resource_mut::<Login>().confirm_certificate(),
            Some(false) => _ = world.remove_resource::<Login>(),
            None => {}
        }
        return;
    }
    match (server, reason) {
        (Some(server), reason) if !is_busy => {
            match world.get_resource().and_then(LoginPage::new_certificate).cloned() {
                Some(certificate) => show_page_certificate(ui, world, &server, &certificate),
                None => show_form(ui, world, server, reason, logo.is_some()),
            }
        }
        (_, Some(reason)) => show_error(ui, Some(reason)),
        (_, None) if world.get_resource().is_some_and(Login::is_logging_out) => {
            ui.label(heading(ui, "Logging out…"));
        }
        (server, None) => {
            let why = world.resource::<NoticeLog>().iter().next_back().map(str::to_owned);
            ui.label(heading(
                ui,
                if why.is_some() { "Coming back…" } else { "Entering the world…" },
            ));
            let progress = world.get_resource().and_then(Login::progress);
            ui.label(caption(ui, progress.unwrap_or(Phrase::verbatim(why.unwrap_or_default()))));
            if server.is_some() && ui.button(ui.tr("Cancel")).clicked() {
                world.remove_resource::<Login>();
                world.remove_resource::<ServerLink>();
            }
        }
    }
}

fn show_error(ui: &mut Ui, error: Option<Phrase>) {
    if let Some(error) = error {
        ui.colored_label(ui.palette().bad, ui.tr(error));
    }
}

fn show_form(
    ui: &mut Ui,
    world: &mut World,
    server: Server,
    reason: Option<Phrase>,
    has_logo: bool,
) {
    if !has_logo {
        let title = world.get_resource::<Theme>().and_then(|it| it.title.as_deref());
        ui.vertical_centered(|ui| ui.label(heading(ui, title.unwrap_or("Welcome")).size(36.0)));
    }
    let mut form = world.get_resource_or_init::<LoginForm>();
    if let Some(credentials) = form.show(ui, &server, reason) {
        form.certificate_error = None;
        let chosen = Some(form.world.trim().to_owned()).filter(|it| !it.is_empty());
        let login = Login::new(server, form.name.trim(), credentials).in_world(chosen);
        world.insert_resource(login.with_certificate_prompt());
    }
    if language::has_choice(world) {
        let mut settings = world.resource::<InterfacePreferences>().clone();
        ui.separator();
        language::language_picker(ui, world, &mut settings.language);
        world.resource_mut::<InterfacePreferences>().set_if_neq(settings);
    }
}

/// The login page is fetched before anything is typed, so it is the first to meet a new certificate.
fn show_page_certificate(
    ui: &mut Ui,
    world: &mut World,
    server: &Server,
    certificate: &NewCertificate,
) {
    match ask_for_trust(ui, certificate) {
        Some(true) => {
            let outcome = world.resource_mut::<LoginPage>().confirm_certificate(server);
            world.get_resource_or_init::<LoginForm>().certificate_error = outcome.err().map(|it| {
                phrase!("The certificate cannot be confirmed: {error}", error = it.to_string())
            });
        }
        Some(false) => world.resource_mut::<LoginPage>().refuse_certificate(),
        None => {}
    }
    show_error(ui, world.get_resource::<LoginForm>().and_then(|it| it.certificate_error.clone()));
}

/// Returns whether the player trusts `certificate`, in the frame in which they answer.
fn ask_for_trust(ui: &mut Ui, certificate: &NewCertificate) -> Option<bool> {
    ui.label(heading(ui, "Do you trust this server?"));
    ui.label(ui.tr(phrase!(
        "{server} has made its own certificate, so nobody vouches for it. Your password has not been sent.",
        server = &certificate.server
    )));
    ui.label(ui.tr("Ask its owner for the fingerprint in the server's log. It should be:"));
    let digits: Vec<_> = certificate.fingerprint.chars().collect();
    for line in digits.chunks(32) {
        let groups: Vec<_> = line.chunks(8).map(String::from_iter).collect();
        ui.monospace(groups.join(" "));
    }
    ui.add_space(4.0);
    let mut answer = None;
    ui.horizontal(|ui| {
        for (label, is_trusted) in [(phrase!("Trust it"), true), (phrase!("Cancel"), false)] {
            if ui.button(ui.tr(label)).clicked() {
                answer = Some(is_trusted);
            }
        }
    });
    answer
}

impl LoginForm {
    fn show(
        &mut self,
        ui: &mut Ui,
        server: &Server,
        reason: Option<Phrase>,
    ) -> Option<Credentials> {
        let address = server.address().map(ToString::to_string).unwrap_or_default();
        ui.vertical_centered(|ui| ui.label(caption(ui, Phrase::verbatim(address))));
        ui.horizontal_wrapped(|ui| {
            for (mode, title) in [
                (FormMode::LogIn, phrase!("Log in")),
                (FormMode::Register, phrase!("New account")),
                (FormMode::ChangePassword, phrase!("New password")),
            ] {
                ui.selectable_value(&mut self.mode, mode, ui.tr(title));
            }
        });
        let mut field = |label: Phrase, text: &mut String, is_secret| {
            ui.label(caption(ui, &label));
            ui.add(
                TextEdit::singleline(text)
                    .id_salt(label.source())
                    .password(is_secret)
                    .char_limit(128)
                    .desired_width(WIDTH),
            );
        };
        field(phrase!("Name"), &mut self.name, false);
        field(phrase!("Password"), &mut self.password, true);
        match self.mode {
            FormMode::LogIn => {}
            FormMode::Register => field(phrase!("Password again"), &mut self.second_password, true),
            FormMode::ChangePassword => {
                field(phrase!("New password"), &mut self.second_password, true)
            }
        }
        field(phrase!("World (optional)"), &mut self.world, false);

        let is_mistyped = self.mode == FormMode::Register && self.password != self.second_password;
        let mismatch = (is_mistyped && !self.second_password.is_empty())
            .then(|| phrase!("The passwords differ."));
        show_error(ui, mismatch.or_else(|| self.certificate_error.clone()).or(reason));
        ui.add_space(4.0);
        let is_ready = !self.name.trim().is_empty() && !self.password.is_empty() && !is_mistyped;
        let size = egui::vec2(ui.available_width(), 30.0);
        let play = egui::Button::new((egui::Atom::grow(), ui.tr("Play"), egui::Atom::grow()))
            .selected(is_ready);
        let button = ui.add_enabled(is_ready, play.min_size(size));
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
