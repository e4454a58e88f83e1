//! One small project of every kind and rule, with its names left open.

use assent::compiler::name::{quote_identifier, quote_literal};

use crate::support::*;

/// Each part, and the word that plays it where all are reserved, or are what Assent's own SQL uses.
const PARTS: [(&str, &str); 22] = [
    ("schema", "select"),
    ("raw", "from"),
    ("source", "where"),
    ("role", "group"),
    ("owner", "user"),
    ("key", "order"),
    ("time", "end"),
    ("value", "_version"),
    ("label", "_k0"),
    ("since", "_place"),
    ("until", "_present"),
    ("embedded", "with"),
    ("full", "table"),
    ("view", "model"),
    ("range", "old"),
    ("keyed", "target"),
    ("parts", "new"),
    ("by_time", "null"),
    ("by_column", "default"),
    ("appended", "all"),
    ("seed", "limit"),
    ("rule", "true"),
];

#[derive(Clone, Copy, Debug)]
pub enum Cast {
    /// Every name has 63 bytes, and differs from the others only in the last. Wherever it is cut,
    /// a character is near.
    Punctuated,
    Reserved,
}

impl Cast {
    pub const ALL: [Self; 2] = [Self::Punctuated, Self::Reserved];

    pub fn name(self, part: &str) -> String {
        let at = PARTS.iter().position(|(it, _)| *it == part).unwrap();
        match self {
            Self::Punctuated => {
                let start = r#"A"b'\c.d %s $1 $$;--/*,[?]{x}@y+"#;
                format!("{start}{}{}", "語".repeat(10), (b'a' + at as u8) as char)
            }
            Self::Reserved => PARTS[at].1.into(),
        }
    }

    /// With each `<part>` as an identifier, and each `<'part'>` as a string.
    pub fn sql(self, text: &str) -> String {
        PARTS.iter().fold(text.into(), |text, (part, _)| {
            text.replace(&format!("<{part}>"), &quote_identifier(&self.name(part)))
                .replace(&format!("<'{part}'>"), &quote_literal(&self.name(part)))
        })
    }

    /// A model's name, as the API spells it.
    pub fn model(self, part: &str) -> String {
        assent::compiler::Name::new(self.name("schema"), self.name(part)).to_string()
    }

    /// `value` is what the models make of the source's `<value>`, and `more` a further column of
    /// the time-range model's.
    pub fn write(self, world: &mut World, value: &str, more: &str) {
        let rows = "SELECT <key>, <time>, <value>, <label> FROM <schema>.<embedded>";
        let windowed = format!(
            "SELECT *{more} FROM <schema>.<embedded> WHERE <time> BETWEEN @start_date AND @end_date"
        );
        let fitted = format!(
            "{rows}; CREATE UNIQUE INDEX <rule> ON @this_model (<key>, lower(<label>));
             ALTER TABLE @this_model ADD CONSTRAINT <rule> CHECK (<value> > 0);
             UPDATE @this_model SET <label> = <label> WHERE <key> = 0;
             GRANT SELECT ON <schema>.<full> TO <role>; COMMENT ON COLUMN <schema>.<full>.<key> IS <'key'>;
             AUDIT (name <rule>); SELECT * FROM @this_model WHERE @column < 0"
        );
        let history = "unique_key <key>, valid_from_name <since>, valid_to_name <until>, disable_restatement true";
        let own = "SELECT <key>, <time>, <value>, <label> FROM <raw>.<source>";
        let models = [
            ("embedded", "kind EMBEDDED".into(), format!("SELECT <key>, <time>, {value} AS <value>, <source>.<label> FROM <raw>.<source>")),
            (
                "full",
                "kind FULL, grain <key>, column_descriptions (<value> = <'value'>), audits (not_null(columns := (<key>, <value>)),
                 unique_values(columns := <key>), unique_combination_of_columns(columns := (<key>, <time>)), <rule>(column := <value>),
                 sequential_values(column := <key>, interval := 1), z_score(column := <value>, threshold := 9))".into(),
                fitted,
            ),
            ("view", "kind VIEW".into(), "SELECT <schema>.<full>.<value>, <full>.<label> FROM <schema>.<full>".into()),
            ("range", "kind INCREMENTAL_BY_TIME_RANGE (time_column <time>, forward_only true), grain (<key>, <time>)".into(), windowed),
            (
                "keyed",
                "kind INCREMENTAL_BY_UNIQUE_KEY (unique_key <key>, when_matched (WHEN MATCHED THEN UPDATE SET target.<value> = source.<value>))".into(),
                rows.into(),
            ),
            ("parts", "kind INCREMENTAL_BY_PARTITION, partitioned_by <label>".into(), own.into()),
            ("by_time", format!("kind SCD_TYPE_2_BY_TIME ({history}, updated_at_name <time>)"), own.into()),
            ("by_column", format!("kind SCD_TYPE_2_BY_COLUMN ({history}, columns (<value>))"), own.into()),
            ("appended", "kind INCREMENTAL_UNMANAGED".into(), own.into()),
            ("seed", format!("kind SEED (path '../seeds/{self:?}.csv', csv_settings (delimiter = ',')), columns (<key> int), grain <key>"), String::new()),
        ];
        for (part, properties, query) in models {
            let file = format!("MODEL (name <schema>.<{part}>, {properties});\n{query}");
            world.file(&format!("models/{self:?}_{part}.sql"), &self.sql(&file));
        }
        world.file(&format!("seeds/{self:?}.csv"), &self.sql("<key>,<label>\n1,one\n"));
        let metric = format!(
            "METRIC (name {self:?}, expression SUM(<schema>.<full>.<value>) / COUNT(<schema>.<seed>.<key>));"
        );
        world.file(&format!("metrics/{self:?}.sql"), &self.sql(&metric));

        let [key, value, label, full] = ["key", "value", "label", "full"].map(|it| self.name(it));
        let test = json!({self.name("rule"): {
            "model": self.model("view"),
            "inputs": {self.model("full"): [{&key: 1, &value: 2, &label: "a"}]},
            "outputs": {"query": [{&value: 2, &label: "a"}]},
        }});
        world.file(&format!("tests/test_{self:?}.yaml"), &test.to_string());
        let above = json!({"type": "sql", "query": "SELECT count(*) FROM {object} WHERE {property} < 0", "mustBe": 0});
        let contract = json!({"apiVersion": "v3.1.0", "schema": [{"name": full, "properties": [
            {"name": key, "logicalType": "integer", "primaryKey": true},
            {"name": value, "required": true, "logicalType": "integer", "logicalTypeOptions": {"minimum": 0}, "quality": [above]},
        ]}]});
        world.file(&format!("contracts/{self:?}.yaml"), &contract.to_string());
    }

    /// Its entries in each section of `governance.yaml`.
    pub fn rules(self) -> [(&'static str, Value); 5] {
        let pattern = |part| globset::escape(&self.model(part).replace('\\', r"\\"));
        let [full, view, seed] = ["full", "view", "seed"].map(pattern);
        let contract = format!("contracts/{self:?}.yaml");
        let diff = json!({"tolerance": {self.name("value"): 0.5}, "ignore": [self.name("label")]});
        let eval = json!({"name": self.name("rule"), "sql": self.sql("SELECT count(<value>) FROM <schema>.<view>")});
        [
            ("products", json!({"models": [full, view], "contract": contract, "diff": diff})),
            ("tags", json!({"columns": [self.sql("<raw>.<source>.<time>")], "never_in": [seed]})),
            (
                "policies",
                json!({"models": [full], "role": self.name("role"), "rows": self.sql("<full>.<key> IN (SELECT <key> FROM <schema>.<seed>)")}),
            ),
            (
                "metrics",
                json!({"model": self.model("full"), "expression": self.sql("SUM(<value>)"), "by": [self.sql("<label>")]}),
            ),
            (
                "consumers",
                json!({"type": "agent", "reads": [self.sql("<schema>.<view>.<value>")], "evals": [eval]}),
            ),
        ]
    }
}
