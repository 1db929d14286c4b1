//! What the server has said about the draft, and what is about to be sent to it.

use tickrealm_ui::prelude::*;

use crate::{
    Change, DraftStatus, Edit, EditorRequest, EditorUpdate, Finding, GameOutline, protocol::Asked,
};

#[derive(Default)]
pub(super) struct Link {
    pub(super) status: DraftStatus,
    pub(super) outline: GameOutline,
    pub(super) findings: Vec<Finding>,
    /// The latest answer, or refusal.
    pub(super) remark: Option<Result<String, String>>,
    gestures: u32,
    outgoing: Vec<Asked>,
    /// These go after the rest, so that a save includes what was being typed.
    last: Vec<EditorRequest>,
}

impl Link {
    pub(super) fn receive(&mut self, update: &EditorUpdate) {
        match update.clone() {
            EditorUpdate::Status(status) => self.status = status,
            EditorUpdate::Outline(outline) => self.outline = outline,
            EditorUpdate::Findings(findings) => self.findings = findings,
            EditorUpdate::Done(text) => self.remark = Some(Ok(text)),
            EditorUpdate::Refused(why) => self.remark = Some(Err(why)),
            EditorUpdate::Definition(_) => {}
        }
    }

    pub(super) fn ids(&self, group: &str) -> &[String] {
        self.outline.ids.get(group).map_or(&[], Vec::as_slice)
    }

    /// The number of a new gesture.
    pub(super) fn begin(&mut self) -> u32 {
        self.remark = None;
        self.gestures += 1;
        self.gestures
    }

    pub(super) fn edit(&mut self, gesture: u32, change: Change) {
        self.outgoing.push(Asked::Edit(Edit { gesture, change }));
    }

    /// An edit that is a gesture of its own.
    pub(super) fn edit_once(&mut self, change: Change) {
        let gesture = self.begin();
        self.edit(gesture, change);
    }

    pub(super) fn request(&mut self, request: EditorRequest) {
        self.outgoing.push(Asked::Request(request));
    }

    pub(super) fn request_last(&mut self, request: EditorRequest) {
        self.remark = None;
        self.last.push(request);
    }

    /// Whether what is being typed must be sent in this frame.
    pub(super) fn is_hurried(&self) -> bool {
        !self.last.is_empty()
    }

    pub(super) fn send(&mut self, hud: &mut Hud) {
        for asked in self.outgoing.drain(..).chain(self.last.drain(..).map(Asked::Request)) {
            match asked {
                Asked::Edit(edit) => hud.act(edit),
                Asked::Request(request) => hud.act(request),
            }
        }
    }
}
