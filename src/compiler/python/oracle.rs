//! Answers one project's questions: from what is stored where it can, and else from Python.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde_json::{Value, json};

use super::sources::Sources;
use super::{Answer, Answers, Conversation, Need, Python, Question, turned_off};
use crate::compiler::text::Text;
use crate::compiler::{Bundle, Diagnostic, Digest, Name, Target};

/// For one question.
const MAX_FACTS: usize = 500;

#[derive(Default)]
pub struct Oracle {
    pub sources: Sources,
    python: Python,
    target: Target,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What compiling has drawn on.
    used: Answers,
    /// Once the project is compiled, questions are about one moment, and their answers are not kept.
    is_compiled: bool,
    /// Why Python gave no answer. Each further question would wait as long for nothing.
    broken: Option<String>,
    conversations: BTreeMap<Option<String>, Arc<dyn Conversation>>,
    relations: BTreeMap<Name, Relation>,
}

/// What Python can work a relation's types out from.
#[derive(Clone, Debug, Serialize)]
pub struct Relation {
    pub columns: Vec<(String, Option<String>)>,
    pub query: Option<String>,
}

impl Oracle {
    pub fn new(bundle: &Bundle, python: Python, target: Target) -> Self {
        Self { sources: Sources::of(bundle.files()), python, target, state: Mutex::default() }
    }

    pub fn is_on(&self) -> bool {
        self.python.interpreter.is_some()
    }

    /// Says which SQL a message is about. The default goes unsaid, as in the answers that are stored.
    pub fn address(&self, message: &mut Value) {
        if self.target != Target::default() {
            message["target"] = self.target.dialect().into();
        }
    }

    /// Asks until Python has every fact that it needs. `at` is blamed for a failure, and `what`
    /// names it for people. The answer is no `Need`.
    pub fn ask(
        &self,
        question: &Question,
        dialect: &str,
        mut facts: Vec<Value>,
        (at, what): (&Text, &str),
        mut supply: impl FnMut(&Need) -> Result<Value, Diagnostic>,
    ) -> Result<Answer, Diagnostic> {
        let mut message = json!(question);
        message["dialect"] = dialect.into();
        self.address(&mut message);
        while facts.len() <= MAX_FACTS {
            message["facts"] = facts.as_slice().into();
            match self.answer(question.file(), &message) {
                Ok(Some(Answer::Need(need))) => facts.push(json!([need, supply(&need)?])),
                Ok(Some(answer)) => return Ok(answer),
                Ok(None) => return Err(turned_off(|message| at.error(message), what)),
                Err(cause) => return Err(at.error(format!("{what} gave no answer: {cause}"))),
            }
        }
        Err(at.error(format!("{what} reads more than {MAX_FACTS} variables and relations")))
    }

    /// `None` where it is not stored, and Python is off.
    fn answer(&self, file: Option<&str>, message: &Value) -> Result<Option<Answer>, String> {
        let code = file.map(|_| self.sources.digest());
        let key = Digest::of_parts(code.into_iter().chain([Digest::of(message.to_string())]));
        let mut state = self.state();
        let stored = self.python.known.get(&key).filter(|it| !matches!(it, Answer::Fault(_)));
        let answer = match (state.used.get(&key).or(stored), &self.python.interpreter) {
            (Some(answer), _) => answer.clone(),
            (None, None) => return Ok(None),
            (None, Some(interpreter)) => {
                state.broken.clone().map_or(Ok(()), Err)?;
                // What runs unrecorded sees only the files that its model's fingerprint covers.
                let scope = file.filter(|_| state.is_compiled).map(String::from);
                let files = || match &scope {
                    Some(file) => self.sources.closure(file),
                    None if state.is_compiled => Default::default(),
                    None => self.sources.all(),
                };
                let conversation = match state.conversations.get(&scope) {
                    Some(conversation) => conversation.clone(),
                    None => interpreter.open(files()).into(),
                };
                state.conversations.insert(scope, conversation.clone());
                drop(state);
                let answer = conversation.ask(message);
                state = self.state();
                state.broken = answer.clone().err().filter(|_| !state.is_compiled);
                answer?
            }
        };
        if !state.is_compiled {
            state.used.insert(key, answer.clone());
        }
        Ok(Some(answer))
    }

    /// Ends the compiling, and gives what a plan must store to compile in the same way again.
    pub fn finish(&self) -> Answers {
        let mut state = self.state();
        (state.is_compiled, state.broken) = (true, None);
        state.conversations.clear();
        state.used.clone()
    }

    /// Keeps what is known of a relation whose columns a macro has been given.
    pub fn note(&self, name: &Name, relation: impl FnOnce() -> Relation) {
        if !self.sources.is_empty() {
            self.state().relations.insert(name.clone(), relation());
        }
    }

    pub fn relation(&self, name: &Name) -> Option<Relation> {
        self.state().relations.get(name).cloned()
    }

    /// The error for an answer that is not the one that was wanted.
    pub fn blame(&self, answer: Answer, at: &Text, what: &str) -> Diagnostic {
        let Answer::Fault(fault) = answer else {
            return at.error(format!("{what} gave an answer that cannot be read"));
        };
        let error = at.error(format!("{what} fails: {}", fault.cause()));
        Diagnostic { hint: fault.traceback(&self.sources.all()), ..error }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Oracle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Oracle").finish_non_exhaustive()
    }
}
