//! GitHub's REST API for one pull request, `acme/data#1`, written from its documentation.
//!
//! It checks the app's JWT and the installation's token, pages its lists, refuses what is too long,
//! and merges only the head that it is told. Its clock ticks a second with each thing that is done.

use std::sync::{Arc, Mutex, MutexGuard};

use aws_lc_rs::encoding::AsDer as _;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::KeyPair as _;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse as _, Response};
use base64::Engine as _;
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use tempfile::NamedTempFile;

use crate::support::*;

pub const APP: &str = "Iv1.assent";
pub const REPOSITORY: i64 = 11;
pub const TOKEN: &str = "ghs_installation";
const USERS: [&str; 6] = ["author", "sam", "fay", "sue", "rita", "stranger"];

pub fn user(login: &str) -> Value {
    json!({"id": USERS.iter().position(|it| *it == login).unwrap() + 100, "login": login})
}

pub struct State {
    pub pull: Value,
    pub reviews: Vec<Value>,
    pub comments: Vec<Value>,
    pub commits: Vec<Value>,
    pub checks: Vec<Value>,
    pub merges: Vec<Value>,
    /// Branch protection: the merge is blocked until the head's latest check has passed.
    pub requires_check: bool,
    /// It answers this many requests with its secondary rate limit.
    pub limited: usize,
    /// How often the pull request has been read.
    pub looks: usize,
    clock: i64,
}

pub struct GitHub {
    pub url: String,
    pub key_file: NamedTempFile,
    state: Arc<Mutex<State>>,
}

impl GitHub {
    pub fn start() -> Self {
        let key = KeyPair::generate(KeySize::Rsa2048).unwrap();
        let (key_file, der) = (NamedTempFile::new().unwrap(), key.as_der().unwrap());
        let body = base64::prelude::BASE64_STANDARD.encode(der.as_ref());
        std::fs::write(
            &key_file,
            format!("-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----\n"),
        )
        .unwrap();
        let public = key.public_key().as_ref().to_vec();

        let repo = json!({"id": REPOSITORY, "private": true, "default_branch": "main"});
        let pull = json!({
            "number": 1, "title": "Add the fee", "state": "open", "draft": false, "merged": false,
            "mergeable": true, "mergeable_state": "clean", "user": user("author"),
            "head": {"ref": "fee"}, "base": {"ref": "main", "repo": repo},
        });
        let (reviews, comments, commits, checks, merges, requires_check, limited, looks, clock) =
            Default::default();
        let state = State {
            pull,
            reviews,
            comments,
            commits,
            checks,
            merges,
            requires_check,
            limited,
            looks,
            clock,
        };
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        let answer = async move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
            let token = headers["authorization"].to_str().unwrap().strip_prefix("Bearer ").unwrap();
            let as_app = uri.path().starts_with("/app/") || uri.path().ends_with("/installation");
            if !(if as_app { is_app(token, &public) } else { token == TOKEN }) {
                return refuse(401, "Bad credentials");
            }
            let own = format!("http://{}{}", headers["host"].to_str().unwrap(), uri.path());
            shared.lock().unwrap().answer(
                method.as_str(),
                &uri,
                &own,
                body.parse().unwrap_or_default(),
            )
        };
        Self { url: listen(axum::Router::new().fallback(answer)), key_file, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

fn is_app(token: &str, public: &[u8]) -> bool {
    let mut rules = Validation::new(Algorithm::RS256);
    rules.set_issuer(&[APP]);
    let claims = jsonwebtoken::decode::<Value>(token, &DecodingKey::from_rsa_der(public), &rules);
    claims.is_ok_and(|it| {
        it.claims["exp"].as_u64().unwrap() <= jsonwebtoken::get_current_timestamp() + 600
    })
}

fn refuse(status: u16, message: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), axum::Json(json!({"message": message}))).into_response()
}

fn page(items: &[Value], uri: &Uri, own: &str) -> Response {
    let number = |name: &str| {
        uri.query()?.split('&').find_map(|it| it.strip_prefix(name)?.parse::<usize>().ok())
    };
    let (size, page) = (number("per_page=").unwrap_or(30).min(100), number("page=").unwrap_or(1));
    let link = |page, relation| format!("<{own}?per_page={size}&page={page}>; rel=\"{relation}\"");
    let links =
        [Some(link(1, "first")), (items.len() > page * size).then(|| link(page + 1, "next"))];
    let links = Vec::from_iter(links.into_iter().flatten()).join(", ");
    ([("link", links)], axum::Json(Vec::from_iter(items.iter().skip((page - 1) * size).take(size))))
        .into_response()
}

impl State {
    /// A new id, and the time.
    pub fn tick(&mut self) -> (i64, Value) {
        self.clock += 1;
        (self.clock, json!(chrono::DateTime::from_timestamp(1_700_000_000 + self.clock, 0)))
    }

    pub fn add_comment(&mut self, user: Value, body: &str, app: Value) -> Value {
        let (id, now) = self.tick();
        let comment = json!({"id": id, "user": user, "body": body, "created_at": now, "updated_at": now, "performed_via_github_app": app});
        self.comments.push(comment.clone());
        comment
    }

    pub fn check_on_head(&self, name: &str) -> Option<&Value> {
        self.checks
            .iter()
            .rfind(|it| it["name"] == name && it["head_sha"] == self.pull["head"]["sha"])
    }

    fn is_blocked(&self) -> bool {
        self.pull["mergeable_state"] == "blocked"
            || (self.requires_check
                && self
                    .check_on_head("Assent / shop")
                    .is_none_or(|it| it["conclusion"] != "success"))
    }

    fn answer(&mut self, method: &str, uri: &Uri, own: &str, body: Value) -> Response {
        if self.limited > 0 {
            self.limited -= 1;
            return (
                [("retry-after", "1")],
                refuse(403, "You have exceeded a secondary rate limit"),
            )
                .into_response();
        }
        let text = body["body"].as_str().unwrap_or_default();
        if text.chars().count() > 65_536
            || body["output"]["summary"].as_str().is_some_and(|it| it.len() > 65_535)
        {
            return refuse(422, "Body is too long (maximum is 65536 characters)");
        }
        let path = uri.path().strip_prefix("/repos/acme/data").unwrap_or(uri.path());
        let answer = match (method, &Vec::from_iter(path.split('/').skip(1))[..]) {
            ("POST", ["app", "installations", "5", "access_tokens"]) => json!({"token": TOKEN}),
            ("GET", ["installation"]) => json!({"id": 5}),
            ("GET", []) => self.pull["base"]["repo"].clone(),
            ("GET", ["users", login]) if USERS.contains(login) => user(login),
            ("GET", ["pulls", "1"]) => {
                self.looks += 1;
                let mut pull = self.pull.clone();
                if self.is_blocked() {
                    pull["mergeable_state"] = json!("blocked");
                }
                pull
            }
            ("GET", ["pulls", "1", "reviews"]) => return page(&self.reviews, uri, own),
            ("GET", ["pulls", "1", "commits"]) => return page(&self.commits, uri, own),
            ("GET", ["issues", "1", "comments"]) => return page(&self.comments, uri, own),
            ("POST", ["issues", "1", "comments"]) => {
                let bot = json!({"id": 1, "login": "assent[bot]"});
                self.add_comment(bot, text.trim_end(), json!({"id": 3, "client_id": APP}))
            }
            ("PATCH", ["issues", "comments", id]) => {
                let (now, id) = (self.tick().1, id.parse::<i64>().unwrap());
                let Some(comment) = self.comments.iter_mut().find(|it| it["id"] == id) else {
                    return refuse(404, "Not Found");
                };
                (comment["body"], comment["updated_at"]) = (json!(text.trim_end()), now);
                comment.clone()
            }
            ("POST", ["check-runs"]) => {
                self.checks.push(body);
                json!({"id": self.tick().0})
            }
            ("PUT", ["pulls", "1", "merge"]) if body["sha"] != self.pull["head"]["sha"] => {
                return refuse(409, "Head branch was modified. Review and try the merge again.");
            }
            ("PUT", ["pulls", "1", "merge"])
                if self.pull["mergeable"] != true || self.is_blocked() =>
            {
                return refuse(405, "Pull Request is not mergeable");
            }
            ("PUT", ["pulls", "1", "merge"]) => {
                (self.pull["state"], self.pull["merged"], self.pull["mergeable"]) =
                    (json!("closed"), json!(true), Value::Null);
                self.merges.push(body);
                json!({"merged": true})
            }
            _ => return refuse(404, "Not Found"),
        };
        axum::Json(answer).into_response()
    }
}
