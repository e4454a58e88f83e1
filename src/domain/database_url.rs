//! The URL of a PostgreSQL database. It holds a password, so no message quotes any of it.

use url::Url;

/// The driver passes over any other, so that a misspelt `sslmode` would go without TLS.
#[rustfmt::skip]
const PARAMETERS: [&str; 12] = [
    "sslmode", "sslrootcert", "sslcert", "sslkey", "host", "hostaddr", "port", "dbname", "user",
    "password", "application_name", "options",
];
const MODES: [&str; 6] = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

const FORM: &str = "its URL is not postgresql://USER:PASSWORD@HOST:PORT/NAME; in a password, write \
                    `/` as %2F, `?` as %3F and `#` as %23";

/// Refuses what the driver would misread: part of a password as a name, which a server's refusal
/// then quotes, or a wish for TLS as none.
pub fn check(url: &str) -> Result<(), String> {
    let url = Url::parse(url).map_err(|_| FORM)?;
    let is_whole = matches!(url.scheme(), "postgres" | "postgresql")
        && url.has_authority()
        && !url.path().contains('@')
        && url.fragment().is_none();
    if !is_whole {
        return Err(FORM.into());
    }
    if url.query_pairs().any(|(name, _)| !PARAMETERS.contains(&&*name)) {
        return Err(format!("its URL has a parameter that is none of {}", PARAMETERS.join(", ")));
    }
    let given = |name| url.query_pairs().filter(|it| it.0 == name).last().map(|it| it.1);
    match given("sslmode").as_deref() {
        Some(mode) if !MODES.contains(&mode) => {
            Err(format!("its `sslmode` is none of {}", MODES.join(", ")))
        }
        Some("verify-ca" | "verify-full") => Ok(()),
        _ if given("sslrootcert").is_some() => {
            Err("its `sslrootcert` would not be used without `sslmode=verify-full`".into())
        }
        _ => Ok(()),
    }
}

/// Adds to the driver's words on a failed connection what they mean for the URL.
pub fn explain(error: impl ToString) -> String {
    const MEANINGS: [(&str, &str); 6] = [
        ("UnknownIssuer", "the server's certificate is not from the authority in `sslrootcert`"),
        ("BadSignature", "the server's certificate is not from the authority in `sslrootcert`"),
        ("not valid for name", "the URL's host must be one that the server's certificate names"),
        ("no encryption", "the server may want TLS: add `sslmode=verify-full`"),
        ("client certificate", "name one with `sslcert` and `sslkey`"),
        (
            "No such file",
            "a socket, or the file of `sslrootcert`, `sslcert` or `sslkey`, is missing",
        ),
    ];
    let error = error.to_string();
    match MEANINGS.iter().find(|(sign, _)| error.contains(sign)) {
        Some((_, meaning)) => format!("{error} ({meaning})"),
        None => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_would_be_misread_is_refused_without_a_word_of_it() {
        for url in [
            "postgresql://a:b@c/d?sslmode=verify-full&sslrootcert=/ca.pem",
            "postgres://a:p@ss@c:1/d?sslmode=require",
            "postgres:///d?host=/run/postgresql&user=a@b",
        ] {
            assert_eq!(check(url), Ok(()), "{url}");
        }
        for url in [
            "host=c password=hunter2",
            "a:hunter2@c/d",
            "postgres:a:hunter2@c/d",
            "postgres:/a:hunter2@c/d",
            "postgres://a:/hunter2@c/d",
            "postgres://a:1?hunter2@c/d",
            "postgres://a:1#hunter2@c/d",
            "postgres://a@c/d?pasword=hunter2",
            "postgres://a@c/d?sslmode=require;password=hunter2",
            "postgres://a@c/d?sslmode=require&sslrootcert=/ca.pem",
        ] {
            assert!(!check(url).unwrap_err().contains("hunter2"), "{url}");
        }
    }
}
