//! Whether one JSON Schema can stand in for another.

use std::collections::{BTreeMap, BTreeSet};

use super::{assert_breaks, edited, items, members};
use crate::support::{Value, json};

/// Whether programs send the values, or are sent them.
#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    In,
    Out,
}

const LOST: &str = "can no longer be";

/// The schema that says nothing.
static ANY: Value = Value::Null;

/// One of the alternatives that a schema allows, with its `$ref`, `allOf` and `enum` worked out.
#[derive(Clone, Default)]
struct Shape<'a> {
    kind: Option<&'a str>,
    constant: Option<&'a Value>,
    properties: BTreeMap<&'a str, &'a Value>,
    required: BTreeSet<&'a str>,
    /// All its other keywords, known to this file or not.
    rules: BTreeMap<&'a str, &'a Value>,
}

impl<'a> Shape<'a> {
    fn all(schema: &'a Value, root: &'a Value) -> Vec<Self> {
        let mut shapes = vec![Self::default()];
        let mut require = |choices: Vec<Self>| {
            let both = |one: &Self| Vec::from_iter(choices.iter().map(|other| one.and(other)));
            shapes = shapes.iter().flat_map(both).collect();
        };
        let of_kind = |kind: &'a Value| Self { kind: kind.as_str(), ..Self::default() };
        let of_value = |value| Self { constant: Some(value), ..Self::default() };
        for (keyword, value) in members(schema) {
            let mut own = Self::default();
            match keyword {
                "$ref" => require(Self::all(resolve(schema, root), root)),
                "allOf" => items(value).iter().for_each(|part| require(Self::all(part, root))),
                "oneOf" | "anyOf" => {
                    require(items(value).iter().flat_map(|part| Self::all(part, root)).collect())
                }
                "type" if value.is_array() => require(items(value).iter().map(of_kind).collect()),
                "enum" => require(items(value).iter().map(of_value).collect()),
                "type" => own = of_kind(value),
                "const" => own = of_value(value),
                "properties" => own.properties = members(value).collect(),
                "required" => own.required = items(value).iter().flat_map(Value::as_str).collect(),
                "$defs" | "$schema" | "deprecated" | "description" | "example" | "examples"
                | "title" => {}
                _ => own.rules = [(keyword, value)].into(),
            }
            require(vec![own]);
        }
        shapes
    }

    fn and(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.kind = other.kind.or(self.kind);
        both.constant = other.constant.or(self.constant);
        both.properties.extend(&other.properties);
        both.required.extend(&other.required);
        both.rules.extend(&other.rules);
        both
    }

    fn rule(&self, keyword: &str) -> &'a Value {
        self.rules.get(keyword).copied().unwrap_or(&ANY)
    }

    fn has_type_of(&self, other: &Self) -> bool {
        self.kind.is_none()
            || self.kind == other.kind
            || (self.kind, other.kind) == (Some("number"), Some("integer"))
    }

    fn name(&self) -> String {
        self.constant.map_or(self.kind.unwrap_or("anything").into(), Value::to_string)
    }
}

/// What a `$ref` names, or else the value itself.
pub fn resolve<'a>(value: &'a Value, root: &'a Value) -> &'a Value {
    value["$ref"].as_str().map_or(value, |path| root.pointer(&path[1..]).expect(path))
}

pub struct Comparison<'a> {
    old_root: &'a Value,
    new_root: &'a Value,
    way: Way,
    /// The pairs that are being compared, so that a recursive schema ends.
    open: Vec<(*const Value, *const Value)>,
}

impl<'a> Comparison<'a> {
    pub fn new(old_root: &'a Value, new_root: &'a Value, way: Way) -> Self {
        Self { old_root, new_root, way, open: vec![] }
    }

    /// An answer may gain values of a type that it had, such as a new status, and may stop being
    /// null. Apart from that, no alternative may go.
    pub fn breaks(&mut self, old: &'a Value, new: &'a Value, at: &str) -> Vec<String> {
        if self.open.contains(&(old, new)) {
            return vec![];
        }
        self.open.push((old, new));
        let (olds, news) = (Shape::all(old, self.old_root), Shape::all(new, self.new_root));
        let (is_out, mut breaks) = (self.way == Way::Out, vec![]);
        for old in olds.iter().filter(|old| !(is_out && old.kind == Some("null"))) {
            let heirs = news.iter().filter(|new| {
                (new.has_type_of(old) || is_out && old.has_type_of(new))
                    && (new.constant.is_none()
                        || new.constant == old.constant
                        || is_out && old.constant.is_none())
            });
            let mut tried = Vec::from_iter(heirs.map(|new| self.shape_breaks(old, new, at)));
            tried.sort_by_key(Vec::len);
            let mut tried = tried.into_iter();
            breaks.extend(tried.next().unwrap_or(vec![format!("{at} {LOST} {}", old.name())]));
            // A reader that knew one kind of object reads every new kind as that, but for its tag.
            if is_out && olds.iter().filter(|other| other.kind == old.kind).count() == 1 {
                breaks.extend(tried.flatten().filter(|it| !it.contains(&format!("{LOST} \""))));
            }
        }
        for new in news.iter().filter(|new| is_out && !olds.iter().any(|it| it.has_type_of(new))) {
            breaks.push(format!("{at} can now be {}", new.name()));
        }
        self.open.pop();
        breaks
    }

    fn shape_breaks(&mut self, old: &Shape<'a>, new: &Shape<'a>, at: &str) -> Vec<String> {
        let mut breaks = vec![];
        for (name, schema) in &old.properties {
            match new.properties.get(name) {
                Some(now) => breaks.extend(self.breaks(schema, now, &format!("{at}.{name}"))),
                None => breaks.push(format!("{at}.{name} is gone")),
            }
        }
        // Whoever reads a value must ask no more of it than whoever writes it promises.
        let (reader, writer, change) = match self.way {
            Way::In => (new, old, "required"),
            Way::Out => (old, new, "optional"),
        };
        let unmet = reader.required.difference(&writer.required);
        breaks.extend(unmet.map(|name| format!("{at}.{name} is now {change}")));
        for keyword in BTreeSet::from_iter(old.rules.keys().chain(new.rules.keys())) {
            let (before, after) = (old.rule(keyword), new.rule(keyword));
            let (asked, promised) = (reader.rule(keyword), writer.rule(keyword));
            let bounds = asked.as_f64().zip(promised.as_f64());
            let holds = match *keyword {
                "items" | "additionalProperties" | "propertyNames"
                    if !before.is_boolean() && !after.is_boolean() =>
                {
                    breaks.extend(self.breaks(before, after, &format!("{at}[]")));
                    true
                }
                "additionalProperties" => self.way == Way::Out || after != false || before == false,
                "default" => self.way == Way::Out || before.is_null() || before == after,
                _ if asked.is_null() || asked == promised => true,
                "format" => promised == "int32" && asked == "int64",
                "minimum" | "minLength" | "minItems" => bounds.is_some_and(|(a, p)| a <= p),
                "maximum" | "maxLength" | "maxItems" => bounds.is_some_and(|(a, p)| a >= p),
                _ => false,
            };
            if !holds {
                breaks.push(format!("{at} has {keyword} {after}, and had {before}"));
            }
        }
        breaks
    }
}

#[test]
fn each_break_is_found_in_the_way_that_it_hurts() {
    let tagged = |tag| json!({"type": "object", "properties": {"tag": {"enum": [tag]}}});
    let names = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let old = json!({
        "allOf": [{"$ref": "#/$defs/Tree"}],
        "$defs": {"Tree": {"type": "object", "required": ["id"], "properties": {
            "id": {"type": "string"},
            "note": {"type": ["string", "null"], "maxLength": 9},
            "count": {"type": "integer", "format": "int32", "minimum": 1, "default": 1},
            "grade": {"type": "string", "enum": ["good", "bad"]},
            "names": names,
            "engine": tagged("a"),
            "event": {"oneOf": [tagged("a"), tagged("b")]},
            "children": {"type": "array", "items": {"$ref": "#/$defs/Tree"}},
        }}},
    });
    let flat = json!({"type": "object", "required": ["id"], "properties": {"id": {}}});
    // The edit, and what it breaks in a request and in an answer.
    for (pointer, value, sent, answered) in [
        ("description", json!("Words"), "", ""),
        ("properties/more", json!({"type": "string"}), "", ""),
        ("properties/note", json!(null), "x.note is gone", "x.note is gone"),
        ("required/1", json!("note"), "x.note is now required", ""),
        ("required", json!([]), "", "x.id is now optional"),
        ("additionalProperties", json!(false), "has additionalProperties false", ""),
        ("properties/id/type", json!("integer"), "no longer be string", "can now be integer"),
        ("properties/id/type", json!(["string", "null"]), "", "x.id can now be null"),
        ("properties/id/type", json!(null), "", "x.id can now be anything"),
        ("properties/id/enum", json!(["one"]), "x.id can no longer be string", ""),
        ("properties/id/pattern", json!("^a"), "x.id has pattern", ""),
        ("properties/note/type", json!("string"), "x.note can no longer be null", ""),
        ("properties/note/maxLength", json!(8), "has maxLength 8", ""),
        ("properties/note/maxLength", json!(10), "", "has maxLength 10"),
        ("properties/count/type", json!("number"), "", "can now be number"),
        ("properties/count/format", json!("int64"), "", "has format"),
        ("properties/count/minimum", json!(2), "has minimum 2", ""),
        ("properties/count/minimum", json!(null), "", "has minimum null"),
        ("properties/count/default", json!(2), "has default 2", ""),
        ("properties/grade/enum/2", json!("fair"), "", ""),
        (
            "properties/grade/enum",
            json!(["good", "poor"]),
            "longer be \"bad\"",
            "longer be \"bad\"",
        ),
        ("properties/names/additionalProperties/type", json!("boolean"), "names[]", "names[]"),
        ("properties/engine", json!({"oneOf": [tagged("a"), tagged("b")]}), "", ""),
        ("properties/event/oneOf/0", tagged("c"), "", ""),
        ("properties/event", tagged("a"), "longer be \"b\"", "longer be \"b\""),
        ("properties/children/items", flat, "children[].note is gone", "children[].note is gone"),
        ("properties/names", json!({"oneOf": [names, tagged("a")]}), "", "names[] can now be"),
    ] {
        let new = edited(&old, &format!("/$defs/Tree/{pointer}"), value);
        for (way, expected) in [(Way::In, sent), (Way::Out, answered)] {
            let found = Comparison::new(&old, &new, way).breaks(&old, &new, "x");
            assert_breaks(found, expected, pointer);
        }
    }
}
