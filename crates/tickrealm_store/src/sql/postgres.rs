use std::{
    collections::HashMap,
    error::Error,
    fmt,
    sync::Arc,
    time::{Duration, Instant},
};

use postgres::{
    Client, NoTls, Statement,
    config::SslMode,
    fallible_iterator::FallibleIterator,
    types::{IsNull, ToSql, Type, private::BytesMut, to_sql_checked},
};
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Access, Connection, Row, Value};
use crate::{Result, StoreError, postgres_url::PostgresTarget};

const NOW: &str = "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)";
const TIMEOUT: Duration = Duration::from_secs(10);

/// The driver's errors say little without their causes.
pub(crate) fn describe(error: &postgres::Error) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}

#[doc(hidden)]
impl From<postgres::Error> for StoreError {
    fn from(error: postgres::Error) -> Self {
        Self::Database(describe(&error))
    }
}

fn tls(target: &PostgresTarget) -> Result<MakeRustlsConnect> {
    let mut roots = RootCertStore::empty();
    if let Some(path) = &target.root_certificate {
        let text = std::fs::read(path).map_err(StoreError::file(path))?;
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(&text).flatten());
        if roots.is_empty() {
            let path = path.display();
            return Err(StoreError::Database(format!("{path}: holds no PEM certificate")));
        }
    } else {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    }
    #[expect(deprecated, reason = "the other provider takes minutes to build")]
    let tls =
        ClientConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions();
    let tls = tls
        .map_err(|error| StoreError::Database(error.to_string()))?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(MakeRustlsConnect::new(tls))
}

fn connect(target: &PostgresTarget) -> Result<Client> {
    let mut config = target.config.clone();
    config
        .connect_timeout(target.config.get_connect_timeout().copied().unwrap_or(TIMEOUT))
        .tcp_user_timeout(TIMEOUT)
        .keepalives_idle(TIMEOUT)
        .keepalives_interval(TIMEOUT / 5);
    let mut client = match config.get_ssl_mode() {
        SslMode::Disable => config.connect(NoTls),
        _ => config.connect(tls(target)?),
    }?;
    // The timeouts stop a server that freezes during a commit from keeping its world's row locked. With
    // `row_security` off, a user who does not own the tables gets an error instead of seeing an empty save.
    client.batch_execute(
        "SET idle_in_transaction_session_timeout = '5s'; SET lock_timeout = '10s'; SET row_security = off",
    )?;
    Ok(client)
}

pub(super) struct Postgres {
    client: Client,
    statements: HashMap<String, Statement>,
    checked: Instant,
}

impl Postgres {
    pub(super) fn new(target: &PostgresTarget) -> Result<Self> {
        Ok(Self { client: connect(target)?, statements: HashMap::new(), checked: Instant::now() })
    }
}

/// Hides a parameter from the log. The driver logs parameters at `debug` level, and some are hashes and keys.
struct Redacted<'a>(&'a Value);

impl fmt::Debug for Redacted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("_")
    }
}

impl ToSql for Redacted<'_> {
    fn to_sql(
        &self,
        wanted: &Type,
        out: &mut BytesMut,
    ) -> std::result::Result<IsNull, Box<dyn Error + Sync + Send>> {
        match self.0 {
            Value::Int(number) => number.to_sql_checked(wanted, out),
            Value::Text(text) => text.to_sql_checked(wanted, out),
            Value::Null => Ok(IsNull::Yes),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

fn read(row: &postgres::Row) -> Result<Row> {
    let value = |(at, column): (usize, &postgres::Column)| match *column.type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(at).map(Value::from),
        Type::INT4 => row.try_get::<_, Option<i32>>(at).map(|it| it.map(i64::from).into()),
        Type::VOID => Ok(Value::Null),
        _ => row.try_get::<_, Option<&str>>(at).map(Value::from),
    };
    Ok(Row(row
        .columns()
        .iter()
        .enumerate()
        .map(value)
        .collect::<std::result::Result<Vec<_>, _>>()?
        .into_iter()))
}

impl Connection for Postgres {
    fn is_alive(&mut self) -> bool {
        let idle = std::mem::replace(&mut self.checked, Instant::now()).elapsed();
        idle < Duration::from_secs(1) || self.client.is_valid(TIMEOUT).is_ok()
    }

    fn begin(&mut self, access: Access) -> Result {
        self.script(match access {
            // Leases must see the latest version of a row after locking it, whatever the server's default level.
            Access::Write => "BEGIN ISOLATION LEVEL READ COMMITTED",
            // A restore may pause for long between statements. No server is running, so it blocks nobody.
            Access::Restore => "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0",
            // A copy may pause for long between statements. It locks no world's row, so it blocks nobody.
            Access::Read | Access::Copy => "BEGIN ISOLATION LEVEL REPEATABLE READ; SET LOCAL idle_in_transaction_session_timeout = 0",
        })
    }

    fn script(&mut self, sql: &str) -> Result {
        Ok(self.client.batch_execute(sql)?)
    }

    fn run(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>> {
        if !self.statements.contains_key(sql) {
            let statement =
                self.client.prepare(&sql.replace("{now}", NOW).replace("{lock}", "FOR UPDATE"))?;
            self.statements.insert(sql.to_owned(), statement);
        }
        let parameters: Vec<_> = parameters.iter().map(Redacted).collect();
        let parameters: Vec<_> = parameters.iter().map(|it| it as &(dyn ToSql + Sync)).collect();
        self.client.query(&self.statements[sql], &parameters)?.iter().map(read).collect()
    }

    /// Some hosting providers expose tables through a web API. Row security with no policy lets only the owner see
    /// rows.
    fn restrict_to_owner(&mut self, table: &str) -> Result {
        self.script(&format!("ALTER TABLE {table} ENABLE ROW LEVEL SECURITY"))
    }

    fn tables(&mut self) -> Result<Vec<String>> {
        self.run(
            "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()",
            &[],
        )?
        .iter_mut()
        .map(Row::text)
        .collect()
    }
}

/// A connection that waits for notifications. It connects again when it must.
#[derive(Default)]
pub(crate) struct Listener(Option<Client>);

impl Listener {
    pub(crate) fn wait(
        &mut self,
        target: &PostgresTarget,
        timeout: Duration,
    ) -> Result<Vec<String>> {
        let mut client = match self.0.take().filter(|it| !it.is_closed()) {
            Some(client) => client,
            None => {
                let mut client = connect(target)?;
                client.batch_execute("LISTEN tickrealm")?;
                client
            }
        };
        let mut notifications = client.notifications();
        let first = notifications.timeout_iter(timeout).next()?;
        let rest: Vec<_> = notifications.iter().collect()?;
        drop(notifications);
        self.0 = Some(client);
        Ok(first.into_iter().chain(rest).map(|it| it.payload().to_owned()).collect())
    }
}
