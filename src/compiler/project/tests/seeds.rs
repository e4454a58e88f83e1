//! Seeds: nothing is coerced, and nothing is misread in silence.

use super::*;
use crate::compiler::Kind;

fn project(options: &str, header: &str, csv: &str) -> String {
    format!(
        "MODEL (name s.m, kind SEED (path '../seeds/m.csv', {options}), {header});\n--- seeds/m.csv\n{csv}"
    )
}

/// The seed's columns, then its rows, with `~` for NULL.
#[track_caller]
fn table(options: &str, header: &str, csv: &str) -> Vec<String> {
    let Kind::Seed(seed) = model(&project(options, header, csv)).kind else { panic!("not a seed") };
    let columns = seed.columns.iter().map(|column| format!("{} {}", column.name, column.data_type));
    let rows = seed.rows.iter().map(|row| {
        row.values.iter().map(|it| it.as_deref().unwrap_or("~")).collect::<Vec<_>>().join("|")
    });
    [columns.collect::<Vec<_>>().join(", ")].into_iter().chain(rows).collect()
}

#[test]
fn declared_types_keep_text_and_nulls() {
    let csv = "Verified,zip,country,n\ntrue,00123,NA,1.0\n,04000,,NA\n";
    assert_eq!(
        table("", "columns (zip text, country varchar(2), verified boolean, n int)", csv),
        ["zip text, country varchar(2), verified boolean, n int", "00123|NA|true|1", "04000|~|~|~"]
    );
}

#[test]
fn undeclared_types_are_inferred_without_loss() {
    let csv = "id,Code,price,flag,Sold On,big,day\n1,007,1.5,TRUE,x,123456789012345678901,2024-01-01\n\n,8,N/A,,NA,1,\n";
    assert_eq!(
        table("", "columns (day date)", csv),
        [
            "id bigint, code text, price double precision, flag boolean, Sold On text, big numeric, day date",
            "1|007|1.5|TRUE|x|123456789012345678901|2024-01-01",
            "~|8|~|~|NA|1|~",
        ]
    );
}

#[test]
fn quotes_and_settings_are_followed() {
    assert_eq!(
        table("", "", "a,b\n\"x, \"\"y\"\"\nz\",5\" pipe"),
        ["a text, b text", "x, \"y\"\nz|5\" pipe"]
    );
    let settings = r"csv_settings (delimiter = '\t', quotechar = '''', escapechar = '\', skipinitialspace = true, na_values = ['-'])";
    assert_eq!(
        table(settings, "", "a\tb\tc\n 'x\ty'\tp\\\tq\t-"),
        ["a text, b text, c text", "x\ty|p\tq|~"]
    );
}

#[test]
fn what_spreadsheets_and_typists_add_is_not_data() {
    for csv in [
        "a,b\nx,y z\n,\n,\n",
        "a,b,,\nx,y z,,\n",
        "sep=;\na;b\nx;y z",
        "a, b\nx, \"y z\"",
        "\"a\", \"b\"\nx, y z",
    ] {
        assert_eq!(table("", "", csv), ["a text, b text", "x|y z"], "{csv}");
    }
    assert_eq!(table("csv_settings (skipinitialspace = false)", "", "a, b\nx, y")[1], "x| y");
    assert_eq!(table("", "", "a,b\nx, y\n\"\",")[1..], ["x| y", "~|~"]);
}

#[test]
fn dates_that_read_both_ways_are_a_warning() {
    let warnings = |csv| lines(&compile(&project("", "columns (d date)", csv)).warnings);
    assert_eq!(
        warnings("d\n01/01/2024\n01/02/2024"),
        "seeds/m.csv:3:1: the dates in `d` are read month first, and could as well be day first (write them as 2024-01-31)"
    );
    assert_eq!(warnings("d\n01/02/2024\n01/31/2024"), "");
    assert_eq!(warnings("d\n2024-01-02"), "");
}

#[test]
fn files_that_could_be_misread_are_refused() {
    let faults = [
        ("", "a;b\n1,5;2"),
        ("", "a\tb\n1\t2"),
        ("", "a,b\n\"1\n\",2\n3"),
        ("", "a,b\n1,2,3"),
        ("", "a,b\n1,\"open\n2,x\n"),
        ("", "a,b\n1,\"x\"y"),
        ("", "a,A\n1,2"),
        ("", "a,\n1,2"),
        ("", "a,,c\n1,2,3"),
        ("", ""),
        ("columns (nmae text)", "name\nx"),
        ("kind SEED (path '../../m.csv')", ""),
        ("kind SEED (path 'seeds/m.csv')", ""),
    ];
    insta::assert_snapshot!(faults.map(|(header, csv)| errors(&project("", header, csv))).join("\n"), @r#"
    seeds/m.csv:1:1: the values seem to be separated by `;`: set `delimiter` in `csv_settings`
    seeds/m.csv:1:1: the values seem to be separated by `\t`: set `delimiter` in `csv_settings`
    seeds/m.csv:4:1: expected as many values as the header has (2), and found 1
    seeds/m.csv:2:1: expected as many values as the header has (2), and found 3
    seeds/m.csv:2:3: this quote is never closed
    seeds/m.csv:2:6: a quoted value goes on after its closing quote
    seeds/m.csv:1:1: two columns are named `a`
    seeds/m.csv:2:1: column 2 has a value here, and no name
    seeds/m.csv:1:1: column 2 has no name: the first row must be the header
    seeds/m.csv:1:1: the file has no header row
    models/m.sql:1:34: `columns` names `nmae`, which seeds/m.csv does not have (did you mean `name`?)
    models/m.sql:1:71: the seed's file is outside the project
    models/m.sql:1:71: the project has no file models/seeds/m.csv (the path starts at the model's folder, or with `$root/`)
    "#);
}

#[test]
fn only_its_values_are_fingerprinted() {
    let fingerprint =
        |options, csv| compile(&project(options, "", csv)).graph.fingerprint(&name("s.m"));
    let plain = fingerprint("", "a,b\nx,1\n");
    assert_eq!(plain, fingerprint("csv_settings (delimiter = ';')", "\u{feff}A;b\r\n\"x\";1"));
    assert_ne!(plain, fingerprint("", "a,b\nx,2\n"));
}
