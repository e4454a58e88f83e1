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
            "1|007|1.5|true|x|123456789012345678901|2024-01-01",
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
        "\"SEP=;\"\na;b\nx;y z",
        "sep=;\ra;b\rx;y z\r",
        "a, b\nx, \"y z\"",
        "\"a\", \"b\"\nx, y z",
    ] {
        assert_eq!(table("", "", csv), ["a text, b text", "x|y z"], "{csv}");
    }
    assert_eq!(table("csv_settings (skipinitialspace = false)", "", "a, b\nx, y")[1], "x| y");
    assert_eq!(table("", "", "a,b\nx, y\n\"\",")[1..], ["x| y", "~|~"]);
}

#[test]
fn a_spreadsheet_in_another_locale_saves_the_same_seed() {
    let types = "columns (price numeric(9, 2), day date, ok boolean)";
    let plain = "price,day,ok\n1234.5,2024-01-31,true\n0.25,2024-02-01,false";
    let fingerprint = |csv| compile(&project("", types, csv)).graph.fingerprint(&name("s.m"));
    for csv in [
        "\u{feff}sep=;\r\nPrice ;Day;OK\r\n1.234,50;31.01.2024;TRUE\r\n;;\r\n0,25;01.02.2024;FALSE",
        "price,day,ok\n\"1,234.50\",1/31/2024,True\n.25,2/1/2024,False",
    ] {
        assert_eq!(table("", types, csv)[1..], ["1234.5|2024-01-31|true", "0.25|2024-02-01|false"]);
        assert_eq!(fingerprint(csv), fingerprint(plain));
    }
}

#[test]
fn what_may_have_been_lost_is_a_warning_without_its_value() {
    let warnings = |header, csv| lines(&compile(&project("", header, csv)).warnings);
    insta::assert_snapshot!([warnings("", "n\n1\n\"2,5\""), warnings("", "n\ncr\u{fffd}me")].join("\n"), @r"
    seeds/m.csv:3:1: `n` is text, because its numbers are written with commas (declare its type, as a number or as text)
    seeds/m.csv:2:3: a character was lost here: it is U+FFFD (the file was read as UTF-8 when it had another encoding)
    ");
    assert_eq!(warnings("columns (n text)", "n\n\"2,5\""), "");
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
        ("", "Prices\n\na,b\n1,2"),
        ("", "Prices,\n,\na,b\n1,2"),
        ("columns (d date)", "d\n01/01/2024\n01/02/2024"),
        ("columns (n int)", "n\n\"1,234\""),
        ("", "sep=;\nn;share\n1.234;0,5"),
        ("columns (nmae text)", "name\nx"),
        ("kind SEED (path '../../m.csv')", ""),
        ("kind SEED (path 'seeds/m.csv')", ""),
    ];
    insta::assert_snapshot!(faults.map(|(header, csv)| errors(&project("", header, csv))).join("\n"), @r#"
    seeds/m.csv:1:1: the values seem to be separated by `;` (save it with commas, or set its `delimiter`)
    seeds/m.csv:1:1: the values seem to be separated by `\t` (save it with commas, or set its `delimiter`)
    seeds/m.csv:4:1: expected as many values as the header has (2), and found 1 (an empty value needs its delimiter, and a note has no place among the rows)
    seeds/m.csv:2:1: expected as many values as the header has (2), and found 3 (quote values that hold the delimiter, and remove any rows above the header)
    seeds/m.csv:2:3: this quote is never closed
    seeds/m.csv:2:6: a quoted value goes on after its closing quote
    seeds/m.csv:1:1: two columns are named `a`
    seeds/m.csv:2:1: column 2 has a value here, and no name (the first row must name every column)
    seeds/m.csv:1:1: column 2 has no name (the first row must name every column)
    seeds/m.csv:1:1: the file has no header row
    seeds/m.csv:1:1: this row has one name, and line 3 has 2 values (remove any title above the header, and quote values that hold the delimiter)
    seeds/m.csv:1:1: this row has one name, and line 3 has 2 values (remove any title above the header, and quote values that hold the delimiter)
    seeds/m.csv:3:1: in `d`, `01/02/2024` could be 2024-01-02 or 2024-02-01 (write dates as 2024-01-31)
    seeds/m.csv:2:1: in `n`, `1,234` could be 1234 or 1.234 (save numbers with a decimal point and no thousands separator)
    seeds/m.csv:3:1: in `n`, `1.234` could be 1.234 or 1234 (save numbers with a decimal point and no thousands separator)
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
