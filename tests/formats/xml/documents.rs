//! Reading and writing XML without loss.

use phalanx::behavior::TreeSet;
use phalanx::formats::{Document, TreeFiles};
use proptest::prelude::*;

use crate::common;
use crate::xml::{SENTRY, file};

fn read(bytes: impl AsRef<[u8]>) -> Document {
    Document::from_bytes("a.xml", bytes).unwrap()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

/// Each element's name and attributes.
fn content(document: &Document) -> Vec<String> {
    let elements = document.root().descendants();
    elements.map(|e| format!("{} {:?}", e.name(), e.attributes().collect::<Vec<_>>())).collect()
}

#[test]
fn however_a_file_was_saved_it_reads_the_same_and_is_written_back_byte_for_byte() {
    let wide = format!("\u{FEFF}{}", SENTRY.replace("UTF-8", "UTF-16"));
    let latin1 = SENTRY.replace("UTF-8", "ISO-8859-1").chars().map(|c| c as u8).collect();
    let forms: [Vec<u8>; 7] = [
        SENTRY.into(),
        format!("\u{FEFF}{}", SENTRY.replace('\n', "\r\n")).into(),
        SENTRY.replace('\n', "\r").into(),
        SENTRY.replace("    ", "\t").into(),
        utf16(&wide, u16::to_le_bytes),
        utf16(&wide, u16::to_be_bytes),
        latin1,
    ];
    for bytes in forms {
        let document = read(&bytes);
        assert_eq!(content(&document), content(&read(SENTRY)));
        assert_eq!(document.root().children().last().unwrap().location().line(), 27);
        assert_eq!(document.to_bytes(), bytes);
        assert_eq!(document.indented().unwrap().to_bytes(), bytes);
        assert!(document.to_string().starts_with(r#"<?xml version="1.0" encoding="UTF-8"?>"#));
        assert_eq!(document.warnings(), []);
    }
}

#[test]
fn a_mark_or_else_the_declaration_decides_the_encoding() {
    let name = |bytes: &[u8]| read(bytes).root().attribute("n").unwrap().into_owned();
    assert_eq!(name(b"<?xml version='1.0' encoding='KOI8-R'?><a n='\xC4'/>"), "д");
    assert_eq!(name(b"<?xml version='1.0' encoding='latin1'?><a n='\xC3\xA9'/>"), "Ã©");
    assert_eq!(name("\u{FEFF}<?xml version='1.0' encoding='KOI8-R'?><a n='д'/>".as_bytes()), "д");
    assert_eq!(name("<?xml version='1.0' encoding='UTF-16'?><a n='д'/>".as_bytes()), "д");
    assert_eq!(name(b"<?xml version='1.0' encoding='ISO-2022-JP'?><a n='\x1B$B$\"\x1B(B'/>"), "あ");
    let error = Document::from_bytes("a.xml", utf16("<a/>", u16::to_le_bytes)).unwrap_err();
    assert!(error.to_string().contains("UTF-16 do; save the file as UTF-8"), "{error}");
}

#[test]
fn a_string_is_text_already_whatever_it_declares() {
    let xml = "<?xml version='1.0' encoding='KOI8-R'?><root BTCPP_format='4'>\
               <BehaviorTree ID='д'><AlwaysSuccess/></BehaviorTree></root>";
    assert!(xml.parse::<TreeSet>().unwrap().trees().any(|(id, _)| id == "д"));
}

#[test]
fn an_undeclared_legacy_file_opens_whole_with_the_declaration_that_its_error_gives() {
    let body = SENTRY.split_once('\n').unwrap().1;
    let legacy: Vec<u8> = body.chars().map(|c| c as u8).collect();
    let error = Document::from_bytes("a.xml", &legacy).unwrap_err();
    let [found] = error.diagnostics() else { panic!("{error}") };
    let line = body.lines().position(|line| !line.is_ascii()).unwrap() + 1;
    assert!(error.to_string().starts_with(&format!("a.xml:{line}: ")), "{error}");
    let declaration = &found.message()[found.message().find("<?xml").unwrap()..];
    assert!(include_str!("../../../CHANGELOG.md").contains(declaration));

    let mended = [declaration.as_bytes(), b"\n", &legacy].concat();
    assert_eq!(content(&read(&mended)), content(&read(SENTRY)));
    assert_eq!(read(&mended).to_bytes(), mended);
}

#[test]
fn writing_changes_only_what_is_not_well_formed() {
    let cases = [
        (
            "<a x = 'b && c<d &lt; e>f &nbsp; &#0;'/>",
            "<a x = 'b &amp;&amp; c&lt;d &lt; e>f &amp;nbsp; &amp;#0;'/>",
        ),
        ("<a>R&D ]]> <![CDATA[<&]]></a>", "<a>R&amp;D ]]&gt; <![CDATA[<&]]></a>"),
        ("<a><!---- x -- y-z ---></a>", "<a><!--- - x - - y-z - --></a>"),
        ("< a x='1'y='2' >< /a >", "<a x='1' y='2' ></a >"),
        ("<!--c-->\n<?xml version='1.0'?><a/>", "<?xml version='1.0'?>\n<!--c-->\n<a/>"),
        ("<?xml encoding='utf8'?><a/>", r#"<?xml version="1.0" encoding="UTF-8"?><a/>"#),
        (
            "oops\n<a><!- x -></a>\n<b><c/></b>",
            "<!-- oops -->\n<a><!-- <!- x -> --></a>\n<!-- <b><c/></b> -->",
        ),
        (
            "<!DOCTYPE a [<!ENTITY e '>'>]><?pi x?><a/>",
            "<!DOCTYPE a [<!ENTITY e '>'>]><?pi x?><a/>",
        ),
    ];
    for (lenient, strict) in cases {
        assert_eq!(read(lenient).to_string(), strict);
        assert_eq!(content(&read(lenient)), content(&read(strict)));
    }
}

#[test]
fn values_have_references_resolved_and_keep_their_lines() {
    let document = read("<a x='a && &lt;&#65;&#x1F5E1;&apos;\r\n\tb &amp'/>");
    assert_eq!(document.root().attribute("x").unwrap(), "a && <A🗡'\n\tb &amp");
}

#[test]
fn indenting_keeps_comments_blank_lines_text_and_aligned_attributes() {
    let untidy = "\n<r><a x='1'\n   y='2'><b></b> <!-- b -->\n\n\n      <c> t <d/></c></a>\n<!-- end\n -->\n</r>";
    let tidy = "<r>\n  <a x='1'\n     y='2'>\n    <b></b> <!-- b -->\n\n    <c> t <d/></c>\n  </a>\n  <!-- end\n -->\n</r>\n";
    assert_eq!(read(untidy).indented().unwrap().to_string(), tidy);
}

#[test]
fn errors_give_the_line_and_cause() {
    let cases = [
        ("", "a.xml: error: the file holds no XML element"),
        ("<a>\r\n<b>\r\n</a>", "a.xml:3: error: `a` is closed while `b` of line 2 is open"),
        ("<a>\n<b>", "a.xml:2: error: `b` is never closed"),
        ("<a/></a>", "a.xml:1: error: `a` is closed, but was not opened"),
        ("<a x='1'\nx='2'/>", "a.xml:2: error: the attribute `x` is given twice"),
        (
            "<a x=“1”/>",
            "a.xml:1: error: expected a value in straight quotes after `x`, found '“' (U+201C)",
        ),
        ("<a>\n<!-- x\n</a>", "a.xml:2: error: this comment is never closed"),
        ("<a>\n\u{1B}</a>", "a.xml:2: error: XML cannot hold the character U+001B"),
    ];
    for (text, message) in cases {
        assert_eq!(Document::from_bytes("a.xml", text).unwrap_err().to_string(), message);
    }
}

#[test]
fn every_truncation_is_an_error() {
    const VERSION_3: &str = "<?xml version='1.0'?>\r\n<!-- <root/> -->\r\n<root>\r\n\
        <BehaviorTree><SequenceStar name='守衛 🛡'><Action ID='Go' to='${goal}'/></SequenceStar>\
        </BehaviorTree></root>";
    for text in [SENTRY.trim_end(), VERSION_3] {
        let marked = format!("\u{FEFF}{text}");
        let (little, big) = (utf16(&marked, u16::to_le_bytes), utf16(text, u16::to_be_bytes));
        for bytes in [text.into(), little, big] {
            let alone = |bytes: &[u8]| TreeFiles::from_bytes("a.xml", bytes, |_| unreachable!());
            let included = |bytes: &[u8]| {
                TreeFiles::from_bytes("b.xml", file("B", &["a.xml"]), |_| Ok(bytes.to_vec()))
            };
            assert!(alone(&bytes).is_ok() && included(&bytes).is_ok());
            for end in 0..bytes.len() {
                for error in [alone(&bytes[..end]), included(&bytes[..end])].map(Result::unwrap_err)
                {
                    assert!(error.to_string().starts_with("a.xml:"), "{end}: {error}");
                }
            }
        }
    }
}

#[test]
fn an_encoding_that_is_not_known_is_named() {
    let document = read("<?xml version='1.0' encoding='UTF-7'?><a n='+MEI-'/>");
    assert!(document.warnings()[0].message().starts_with("the encoding `UTF-7` is not known"));
}

const FRAGMENTS: &[&str] = &[
    "<a>",
    "</a>",
    "<b/>",
    "<b x='&<'\n y=\"é\"/>",
    "<a\r\n>",
    "<!--",
    "-->",
    "<!-- - -->",
    "-",
    "&",
    "&lt;",
    "]]>",
    "<![CDATA[]]>",
    "<?xml version='1.0'?>",
    "<?p?>",
    "<?>",
    "<!x>",
    " ",
    "\n",
    "\r",
    "é",
    "<!DOCTYPE a>",
    "'",
];

fn fragments() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(FRAGMENTS), 0..6).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(common::seeded(3000))]

    #[test]
    fn writing_and_indenting_keep_the_content_and_settle(parts in [fragments(), fragments(), fragments()]) {
        let [before, inside, after] = parts;
        if let Ok(document) = Document::from_bytes("a.xml", format!("{before}<r>{inside}</r>{after}")) {
            let written = read(document.to_bytes());
            prop_assert_eq!(content(&written), content(&document));
            prop_assert_eq!(written.warnings(), []);
            prop_assert_eq!(written.to_string(), document.to_string());
            let formatted = read(document.indented().unwrap().to_bytes());
            prop_assert_eq!(content(&formatted), content(&document));
            prop_assert_eq!(formatted.indented().unwrap().to_string(), formatted.to_string());
        }
    }
}
