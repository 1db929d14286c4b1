//! The protocol's side, on `rmcp`.

use std::sync::mpsc::{SyncSender, TrySendError};

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
        ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::{RequestContext, ServerInitializeError},
    transport::{async_rw::AsyncRwTransport, stdio},
};
use tokio::sync::oneshot;

use super::tools::{self, ToolCall};

pub(super) const MAX_QUEUED_CALLS: usize = 8;
/// `rmcp` refuses a longer one without saying why, so arguments have a lower limit of their own.
const MAX_MESSAGE_BYTES: usize = 1 << 20;

/// What a tool says, or why it did nothing.
pub(super) type Reply = Result<String, String>;

pub(super) struct Call {
    pub(super) tool: ToolCall,
    /// It is closed if the caller cancels.
    pub(super) reply: oneshot::Sender<Reply>,
}

struct GameServer(SyncSender<Call>);

impl GameServer {
    async fn ask(&self, tool: ToolCall) -> Reply {
        const STOPPED: &str = "The game's client has stopped.";
        let (reply, answer) = oneshot::channel();
        self.0.try_send(Call { tool, reply }).map_err(|error| match error {
            TrySendError::Full(_) => {
                format!("Calls run one at a time, and at most {MAX_QUEUED_CALLS} can be queued.")
            }
            TrySendError::Disconnected(_) => STOPPED.to_owned(),
        })?;
        answer.await.map_err(|_| STOPPED)?
    }
}

impl ServerHandler for GameServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("tickrealm", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = &request.name;
        let parsed = ToolCall::parse(name, request.arguments.unwrap_or_default())
            .ok_or_else(|| ErrorData::invalid_params(format!("there is no tool `{name}`"), None))?;
        // Bad arguments are the tool's error and not the protocol's, so that the model gets to read it.
        let reply = match parsed {
            Ok(tool) => (context.ct.run_until_cancelled(self.ask(tool)).await)
                .unwrap_or_else(|| Err("The call was cancelled.".to_owned())),
            Err(error) => Err(format!("Bad arguments for `{name}`: {error}.")),
        };
        let result = match reply {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        };
        Ok(result.into())
    }
}

/// Speaks the protocol on standard input and output, until the input ends.
pub(super) fn serve(calls: SyncSender<Call>) -> Result<(), String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| error.to_string())?;
    let outcome = runtime.block_on(async {
        let (input, output) = stdio();
        let transport =
            AsyncRwTransport::new_server(input, output).with_max_line_length(MAX_MESSAGE_BYTES);
        match GameServer(calls).serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| error.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(format!("the MCP handshake failed: {error}")),
        }
    });
    // A read of standard input cannot be cancelled, and dropping the runtime would wait for it.
    runtime.shutdown_background();
    outcome
}
