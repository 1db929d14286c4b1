//! `tickrealm bots`: runs many simulated players from one process, as a load test.

mod bot;
mod brain;
mod report;

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use tickrealm::{
    net::LightClientKit,
    online::{Account, issue_token},
    prelude::*,
};

use self::{
    bot::Bot,
    brain::{Activity, SharedKnowledge},
    report::Report,
};
use crate::commands::{
    GameFactory, Result,
    connect::{Connect, SERVER_TIMEOUT},
};

/// Below the number of pending logins that a server allows by default.
const LOGINS_AT_ONCE: usize = 48;
const TOKENS_AT_ONCE: usize = 400;
const TOKEN_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// With many bots the interval grows by this for each, since polling thousands would take a core from the server.
/// Reported latency includes the wait.
const POLL_INTERVAL_PER_BOT: Duration = Duration::from_micros(6);

#[derive(clap::Args)]
pub(crate) struct Bots {
    #[command(flatten)]
    connect: Connect,
    /// How many
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=100_000), value_name = "N")]
    count: u32,
    /// How long they play, once all are in
    #[arg(long, default_value_t = 60, value_name = "S")]
    seconds: u32,
    /// The mean number of ticks from one of a bot's accepted actions to its next
    #[arg(long, default_value_t = 2.5, value_parser = pace, value_name = "TICKS")]
    pace: f32,
    /// They do only these, in turn. By default they do everything that the game offers
    #[arg(long, value_delimiter = ',', value_name = "ACTIVITIES")]
    only: Vec<Activity>,
    /// Their accounts are this and a number, and are registered if they are new
    #[arg(long, default_value = "bot")]
    prefix: String,
    /// The server's save. Accounts and tokens are made in it beforehand, so no password is hashed
    #[arg(long)]
    db: Option<String>,
    /// This many in each hundred stop reading their sockets halfway through, and go on sending
    #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u32).range(0..=100), value_name = "PERCENT")]
    deaf: u32,
    /// Prints the report as one line of JSON
    #[arg(long)]
    json: bool,
}

fn pace(text: &str) -> std::result::Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|it| (1.0..=1_000.0).contains(it))
        .ok_or("give a number from 1 to 1000")
}

fn progress(length: u32, what: &'static str) -> Result<ProgressBar> {
    Ok(ProgressBar::new(length.into())
        .with_style(ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len} {msg}")?)
        .with_prefix(what))
}

impl Bots {
    fn name(&self, number: u32) -> String {
        format!("{}{number}", self.prefix)
    }

    /// Each bot's credentials, and how many bots may log in at once.
    fn credentials(&self) -> Result<(Vec<Credentials>, usize)> {
        let Some(database) = &self.db else {
            return Ok((
                vec![self.connect.program_credentials()?; self.count as usize],
                LOGINS_AT_ONCE,
            ));
        };
        let (mut store, bar) =
            (Store::open(&database.parse()?)?, progress(self.count, "Making accounts")?);
        let token = |number| -> Result<_> {
            let name = self.name(number);
            Account::named(&name)?;
            let account =
                store.account(&name)?.map_or_else(|| store.create_account(&name, None), Ok)?;
            if account.password_hash.is_some() {
                return Err(format!(
                    "{name} has a password, and may be a player's; choose another --prefix"
                )
                .into());
            }
            bar.inc(1);
            let token = issue_token(&mut store, &account, TOKEN_LIFETIME)?;
            Ok(Credentials::Token(token.ok_or_else(|| format!("{name} is banned"))?))
        };
        let tokens = (0..self.count).map(token).collect::<Result<_>>()?;
        bar.finish_and_clear();
        Ok((tokens, TOKENS_AT_ONCE))
    }

    fn describe_stall(&self, entered: usize, bots: &[Bot]) -> String {
        let told = bots.iter().find_map(Bot::login_progress);
        format!(
            "only {entered} of {} bots got in, and no more in {} s. {}",
            self.count,
            SERVER_TIMEOUT.as_secs(),
            told.map_or("The server did not say why.".to_owned(), |it| {
                format!("One was told: {}", it.untranslated())
            })
        )
    }

    pub(crate) fn run(self, factory: &GameFactory) -> Result {
        // Lowers the priority. Real players use none of a server's CPU, so bots on its machine get only what it leaves.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(6);
        let template = factory.client().headless_app(Role::Client)?;
        let mut knowledge =
            SharedKnowledge::new(template.world(), &self.prefix, self.pace, &self.only);
        let kit = Arc::new(brain::keep_needed_components(LightClientKit::new(template)));
        let (server, (credentials, at_once)) = (self.connect.server()?, self.credentials()?);
        let (mut bots, mut report) = (Vec::<Bot>::new(), Report::default());
        let mut poll_bots = |bots: &mut [Bot], report: &mut Report| {
            let started = Instant::now();
            bots.iter_mut().for_each(|bot| bot.update(&kit, &mut knowledge, report));
            thread::sleep(
                POLL_INTERVAL
                    .max(POLL_INTERVAL_PER_BOT * self.count)
                    .saturating_sub(started.elapsed()),
            );
        };

        let bar = progress(self.count, "Logging in")?;
        let (mut entered, mut last_entry) = (0, Instant::now());
        while bots.len() < self.count as usize || bots.iter().any(Bot::is_logging_in) {
            // The first bot logs in alone and must reach the server first time, so that a wrong address is reported at once.
            let first_is_in = bots.first().is_some_and(|it| !it.is_logging_in());
            let logging_in = bots.iter().filter(|it| it.is_logging_in()).count();
            let room = if first_is_in {
                at_once.saturating_sub(logging_in)
            } else {
                usize::from(bots.is_empty())
            };
            if entered < bots.len() - logging_in {
                (entered, last_entry) = (bots.len() - logging_in, Instant::now());
                bar.set_position(entered as u64);
            } else if last_entry.elapsed() > SERVER_TIMEOUT {
                return Err(self.describe_stall(entered, &bots).into());
            }
            for number in (bots.len() as u32..self.count).take(room) {
                let login = Login::new(
                    server.clone(),
                    self.name(number),
                    credentials[number as usize].clone(),
                )
                .in_world(self.connect.world.clone());
                bots.push(Bot::new(
                    number,
                    login.retry_for(if first_is_in { SERVER_TIMEOUT } else { Duration::ZERO }),
                ));
            }
            poll_bots(&mut bots, &mut report);
            if let Some(farewell) = bots.iter().find_map(Bot::login_failure) {
                return Err(format!("a bot could not log in: {farewell}").into());
            }
        }
        bar.finish_and_clear();

        let (bar, started) = (progress(self.seconds, "Playing")?, Instant::now());
        report.reset_counts();
        bots.iter_mut().for_each(Bot::reset_counts);
        let halfway = Duration::from_secs(self.seconds.into()) / 2;
        while started.elapsed().as_secs() < self.seconds.into()
            && bots.iter().any(|it| it.login_failure().is_none())
        {
            if report.deaf == 0 && started.elapsed() >= halfway {
                let chosen = (0..).zip(&mut bots).filter(|(number, _)| number % 100 < self.deaf);
                chosen.for_each(|(_, bot)| bot.stop_reading(&mut report));
            }
            poll_bots(&mut bots, &mut report);
            bar.set_position(started.elapsed().as_secs());
            bar.set_message(report.progress_message());
        }
        bar.finish_and_clear();
        let accepted: Vec<_> = bots.iter().filter_map(Bot::accepted).collect();
        report.print(&accepted, started.elapsed().div_duration_f64(knowledge.tick()), self.json)
    }
}
