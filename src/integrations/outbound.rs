//! HTTP to addresses that an admin has registered. A private one also needs the operator's leave, so
//! that an admin cannot turn the service on its own network.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, OnceLock};

use ipnet::IpNet;
use reqwest::dns::{Name, Resolve, Resolving};
use url::{Host, Url};

pub struct Outbound {
    guard: Guard,
    /// Made when first needed: reading the system's certificates is slow, and a small container has none.
    clients: [OnceLock<Result<reqwest::Client, String>>; 2],
}

/// Checks addresses as they are connected to, so that a name cannot change its answer in between.
#[derive(Clone)]
struct Guard {
    allowed: Arc<[IpNet]>,
}

impl Outbound {
    /// `allowed` are the private networks that may be reached.
    pub fn new(allowed: &[IpNet]) -> Self {
        Self { guard: Guard { allowed: allowed.into() }, clients: Default::default() }
    }

    /// What can be told without looking the host up.
    pub fn check(&self, url: &str) -> Result<Url, String> {
        let parsed = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = parsed.ok_or("it is not an http or https URL")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("a URL must hold no credentials".into());
        }
        match url.host() {
            Some(Host::Ipv4(address)) => self.guard.admit(address.into())?,
            Some(Host::Ipv6(address)) => self.guard.admit(address.into())?,
            _ => {}
        }
        Ok(url)
    }

    /// It follows no redirect and takes no proxy, as either would go around the guard.
    pub fn post(&self, url: &str) -> Result<reqwest::RequestBuilder, String> {
        let url = self.check(url)?;
        let is_secure = url.scheme() == "https";
        let client = self.clients[usize::from(is_secure)].get_or_init(|| {
            let builder = reqwest::Client::builder()
                .user_agent(concat!("assent/", env!("CARGO_PKG_VERSION")))
                .redirect(reqwest::redirect::Policy::none())
                .no_proxy()
                .dns_resolver(self.guard.clone());
            let builder = if is_secure { builder } else { builder.tls_certs_only([]) };
            builder.build().map_err(|error| root_cause(&error))
        });
        Ok(client.clone()?.post(url))
    }
}

/// Without the URL, which may hold a secret.
pub fn root_cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes.last().map_or("the request failed".into(), ToString::to_string)
}

impl Guard {
    fn admit(&self, address: IpAddr) -> Result<(), String> {
        let address = address.to_canonical();
        if is_public(address) || self.allowed.iter().any(|network| network.contains(&address)) {
            return Ok(());
        }
        Err(format!(
            "{address} is a private address, which the operator must list in ASSENT_PRIVATE_NETWORKS"
        ))
    }
}

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let (admitted, refused): (Vec<SocketAddr>, Vec<_>) =
                found.partition(|it| guard.admit(it.ip()).is_ok());
            if let Some(first) = refused.first().filter(|_| admitted.is_empty()) {
                guard.admit(first.ip())?;
            }
            Ok(Box::new(admitted.into_iter()) as _)
        })
    }
}

fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => {
            let [a, b, c, _] = v4.octets();
            let is_reserved = matches!(
                (a, b, c),
                (0 | 224.., ..) | (100, 64..=127, _) | (192, 0, 0) | (198, 18 | 19, _)
            );
            !(is_reserved || v4.is_private() || v4.is_loopback() || v4.is_link_local())
        }
        // Global unicast, but for the two ranges that wrap an IPv4 address.
        IpAddr::V6(v6) => {
            matches!(v6.segments(), [first @ 0x2000..=0x3fff, second, ..] if first != 0x2002 && (first, second) != (0x2001, 0))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_addresses_need_the_operators_leave() {
        let outbound = Outbound::new(&["10.1.0.0/16".parse().unwrap()]);
        for url in ["http://10.1.2.3/a", "https://agent.example/a", "http://203.0.113.9:8080"] {
            assert!(outbound.check(url).is_ok(), "{url}");
        }
        for host in [
            "10.2.0.1",
            "127.0.0.1",
            "0x7f.1",
            "0.0.0.0",
            "[::1]",
            "[::ffff:192.168.0.1]",
            "[fd00::1]",
            "100.64.0.1",
        ] {
            assert!(
                outbound.check(&format!("http://{host}/")).unwrap_err().contains("private"),
                "{host}"
            );
        }
        for url in ["file:///a", "agent", "http://user:secret@agent.example"] {
            assert!(outbound.check(url).is_err(), "{url}");
        }
    }
}
