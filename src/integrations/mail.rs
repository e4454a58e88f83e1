//! Sends a notice by the operator's SMTP server.

use lettre::message::Mailbox;
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::{AsyncSmtpTransport, AsyncTransport as _, Message, Tokio1Executor};

use super::webhook::TIMEOUT;
use crate::domain::event::{Event, Notice};
use crate::domain::subscription::Fault;

pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
}

pub fn mailbox(address: &str) -> Result<Mailbox, String> {
    address.parse().map_err(|_| "it is not one mail address".into())
}

impl Mailer {
    pub fn new(url: &str, from: &str) -> Result<Self, String> {
        let builder = AsyncSmtpTransport::<Tokio1Executor>::from_url(url);
        let builder = builder.map_err(|error| format!("the SMTP server's URL: {error}"))?;
        Ok(Self {
            transport: builder.build(),
            from: mailbox(from).map_err(|cause| format!("the sender of mail: {cause}"))?,
        })
    }

    pub async fn send(&self, to: &str, event: &Event) -> Result<(), Fault> {
        let Notice { subject, lines } = Notice::of(event);
        let automatic = HeaderName::new_from_ascii_str("Auto-Submitted");
        let message = Message::builder()
            .from(self.from.clone())
            .to(mailbox(to).map_err(Fault::Lasting)?)
            .subject(subject)
            // The same on every attempt, so that a mailbox shows a repeat once.
            .message_id(Some(format!("<{}@{}>", event.id, self.from.email.domain())))
            .raw_header(HeaderValue::new(automatic, "auto-generated".into()))
            .header(ContentType::TEXT_PLAIN)
            .body(format!("{}\n\n{}\n", lines.join("\n"), event.url).trim_start().to_owned());
        let message = message.map_err(|error| Fault::Lasting(error.to_string()))?;
        match tokio::time::timeout(TIMEOUT, self.transport.send(message)).await {
            Ok(Ok(_)) => Ok(()),
            // 55x refuses this recipient or message. A refused login is the operator's to mend.
            Ok(Err(error)) if error.status().is_some_and(|it| it.to_string().starts_with("55")) => {
                Err(Fault::Lasting(format!("the mail server refused it: {error}")))
            }
            Ok(Err(error)) => Err(Fault::Passing(format!("the mail server: {error}"))),
            Err(_) => Err(Fault::Passing("the mail server did not answer in time".into())),
        }
    }
}
