//! `assent mcp`: the service's MCP tools over standard input and output, for an agent on this
//! machine. It fills in the project, and the files of a plan from the project's folder.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt as _};
use serde_json::{Value, json};

use super::client::Client;
use super::exit::Exit;
use super::{Globals, files};
use crate::mcp;

pub async fn serve(globals: &Globals) -> Result<Exit> {
    let relay = Relay { client: Client::new(globals)?, folder: globals.folder.clone() };
    relay.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(Exit::Passed)
}

struct Relay {
    client: Client,
    folder: PathBuf,
}

impl Relay {
    async fn forward(&self, request: CallToolRequestParams) -> Result<CallToolResult> {
        let mut arguments = request.arguments.unwrap_or_default();
        arguments.entry("project").or_insert(json!(self.client.project));
        if request.name == mcp::SUBMIT_PLAN && !arguments.contains_key("files") {
            arguments.insert("files".into(), json!(files::bundle(&self.folder)?.files()));
        }
        let params = json!({"name": request.name, "arguments": arguments});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let mut answer = self.client.mcp(&call).await?;
        if let Some(message) = answer["error"]["message"].as_str() {
            bail!("{message}");
        }
        let answer: CallToolResult = serde_json::from_value(answer["result"].take())?;
        // Made anew, since the agent may speak a later revision than the service was asked in.
        let mut result = CallToolResult::success(answer.content);
        (result.structured_content, result.is_error) = (answer.structured_content, answer.is_error);
        Ok(result)
    }
}

impl ServerHandler for Relay {
    fn get_info(&self) -> ServerConfig {
        mcp::introduction()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut tools = mcp::tools();
        for tool in &mut tools {
            let schema = Arc::make_mut(&mut tool.input_schema);
            if let Some(Value::Array(required)) = schema.get_mut("required") {
                required.retain(|name| name != "project" && name != "files");
            }
            schema["properties"]["project"]["default"] = json!(self.client.project);
            if let Some(files) = schema["properties"].get_mut("files") {
                files["description"] =
                    json!("Leave it out to submit the project's folder as it is.");
            }
        }
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let failed = |error| CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]);
        Ok(self.forward(request).await.unwrap_or_else(failed).into())
    }
}
