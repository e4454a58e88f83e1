//! The filters, functions and methods that dbt's Jinja has and MiniJinja lacks.

use minijinja::value::ValueKind;
use minijinja::{Environment, Error, ErrorKind, State, Value};

use super::native::function;
use super::{invalid, values};
use crate::compiler::macros::Value as Plain;
use crate::compiler::text::Text;
use crate::compiler::{limits, yaml};

pub fn extend(environment: &mut Environment) {
    environment.add_function("_assigned", values::assigned);
    environment.add_function("_stored", values::stored);
    environment.add_function("_list", values::assigned);
    let dict = function(|state, it| {
        let given = it.positional.first().map_or(Ok(Vec::new()), |it| values::pairs(state, it))?;
        let named = it.named.into_iter().map(|(key, value)| (key.into(), value));
        Ok(values::dict(given.into_iter().chain(named)))
    });
    environment.add_global("_dict", dict.clone());
    environment.add_global("dict", dict);
    environment.add_filter("_interpolate", |state: &mut State, format: Value, with: Value| {
        let with = if with.is_tuple() { values::items(state, &with)? } else { vec![with] };
        state.apply_filter("format", &[vec![format], with].concat())
    });

    environment.add_filter("as_text", |value: Value| values::text(&value));
    environment.add_filter("as_native", |state: &State, value: Value| {
        Ok::<_, Error>(parse(state, &values::text(&value))?.unwrap_or(value))
    });
    environment.add_filter("as_bool", |value: Value| {
        match values::text(&value).to_lowercase().trim() {
            "true" => Ok(true),
            "false" => Ok(false),
            _ => Err(invalid("`as_bool` takes True or False")),
        }
    });
    environment.add_filter("as_number", |value: Value| {
        values::number(values::text(&value).trim())
            .ok_or_else(|| invalid("`as_number` takes a number"))
    });
    environment.add_filter("tojson", |value: Value| values::to_plain(&value).map(|it| json(&it)));
    environment.add_filter("is_list", |value: Value| value.kind() == ValueKind::Seq);
    // What is no number gives the default.
    environment.add_filter("int", |state: &mut State, value: Value, default: Option<Value>| {
        let number = value.as_str().map_or(Some(value.clone()), |text| values::number(text.trim()));
        let number = number.and_then(|it| state.apply_filter("_int", &[it]).ok());
        number.or(default).unwrap_or(0.into())
    });
    environment.add_filter("_int", minijinja::filters::int);
    environment.add_test("callable", |value: Value| value.kind() == ValueKind::Plain);
    // Python can also index text and maps, and cannot iterate over `None`.
    environment.add_test("sequence", |value: Value| value.len().is_some());
    environment.add_test("iterable", |value: Value| !value.is_none() && value.try_iter().is_ok());

    environment.add_global(
        "tojson",
        function(|_, it| Ok(json(&values::to_plain(&it.require(0, "value")?)?).into())),
    );
    for name in ["fromjson", "fromyaml"] {
        let read = function(|state, it| {
            Ok(parse(state, &it.text(0, "string")?)?.or(it.get(1, "default")).into())
        });
        environment.add_global(name, read);
    }
    for name in ["zip", "zip_strict"] {
        environment
            .add_global(name, function(|state, it| state.apply_filter("zip", it.positional)));
    }
    for name in ["set", "set_strict"] {
        let distinct = function(|state, it| {
            let items = values::items(state, &it.require(0, "value")?)?;
            let distinct = values::dict(items.into_iter().map(|item| (item, ().into())));
            Ok(values::list(distinct.try_iter()?))
        });
        environment.add_global(name, distinct);
    }
    environment.set_unknown_method_callback(method);
}

/// YAML, and so JSON too.
fn parse(state: &State, text: &str) -> Result<Option<Value>, Error> {
    let value = yaml::parse(&Text::of_file("", text)).ok().as_ref().map(Plain::from);
    // Aliases can make much of little, and may have done so before it failed.
    let has_aliases = text.contains('&') && text.contains('*');
    let unread = if has_aliases { limits::ALIASED_VALUES.most } else { 0 };
    state.consume_fuel(value.as_ref().map_or(unread, |it| it.size() / 8) as u64)?;
    Ok(value.as_ref().map(values::from_plain))
}

/// With Python's spaces, since the text may end up in a table.
pub fn json(value: &Plain) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    match value {
        Plain::Null => "null".into(),
        Plain::Bool(value) => value.to_string(),
        Plain::Number(number) => {
            values::number(number).map_or_else(|| quoted(number), |it| it.to_string())
        }
        Plain::Text(text) | Plain::Sql(text) => quoted(text),
        Plain::List(items) => {
            format!("[{}]", items.iter().map(json).collect::<Vec<_>>().join(", "))
        }
        Plain::Map(entries) => {
            let entries =
                entries.iter().map(|(key, value)| format!("{}: {}", quoted(key), json(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

fn method(state: &mut State, value: &Value, name: &str, args: &[Value]) -> Result<Value, Error> {
    let other =
        |state| minijinja_contrib::pycompat::unknown_method_callback(state, value, name, args);
    let (Some(text), [first, rest @ ..]) = (value.as_str(), args) else { return other(state) };
    let part = values::text(first);
    Ok(match (name, rest) {
        ("removeprefix", []) => text.strip_prefix(&part).unwrap_or(text).into(),
        ("removesuffix", []) => text.strip_suffix(&part).unwrap_or(text).into(),
        ("index", []) => {
            let at = text.find(&part).ok_or_else(|| invalid("the text has no such part"))?;
            text[..at].chars().count().into()
        }
        ("partition", []) => {
            let parts = text.split_once(&part).map_or([text, "", ""], |(a, b)| [a, &part, b]);
            values::list(parts.map(Value::from))
        }
        ("rsplit", [limit]) => {
            let parts: Vec<_> =
                text.rsplitn(usize::try_from(limit.clone())?.saturating_add(1), &part).collect();
            values::list(parts.into_iter().rev().map(Value::from))
        }
        ("zfill" | "rjust" | "ljust", _) => {
            let width = first.as_usize().ok_or(ErrorKind::InvalidOperation)?;
            let filler =
                rest.first().map_or(if name == "zfill" { "0" } else { " " }.into(), values::text);
            state.consume_fuel(width.saturating_mul(filler.len()) as u64)?;
            let filler = filler.repeat(width.saturating_sub(text.chars().count()));
            if name == "ljust" { [text, &filler] } else { [&filler, text] }.concat().into()
        }
        _ => return other(state),
    })
}
