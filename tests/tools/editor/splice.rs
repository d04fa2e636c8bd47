//! `Document::edit`.

use phalanx::formats::{Document, Outline};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FILE: &str = "<?xml version='1.0'?>
<!-- licence -->
<root>
\t<a> <!-- head -->
\t\t<!-- before b -->
\t\t<b x = 'p &#38; q' y=\"1 && 2\" /> <!-- after b -->

\t\t<c one=\"1\"
\t\t   two=\"2\">
\t\t\t<?keep this?>
\t\t\t<d>text &lt; <![CDATA[<more>]]></d>
\t\t\t<!-- end of c -->
\t\t</c >
\t</a>
\t<e/>
</root>
";

fn at(root: &mut Outline, place: usize) -> &mut Outline {
    let mut pending = vec![root];
    for _ in 0..place {
        let next = pending.pop().unwrap();
        pending.extend(next.children.iter_mut().rev());
    }
    pending.pop().unwrap()
}

fn edited_bytes(file: &[u8], edit: impl FnOnce(&mut Outline)) -> Result<Vec<u8>, String> {
    let document = Document::from_bytes("f", file).unwrap();
    let mut root = document.outline();
    edit(&mut root);
    document.edit(&root).map_err(|error| error.to_string())
}

fn edited(file: &str, edit: impl FnOnce(&mut Outline)) -> String {
    String::from_utf8(edited_bytes(file.as_bytes(), edit).unwrap()).unwrap()
}

#[test]
fn only_the_changed_attribute_changes() {
    assert_eq!(edited(FILE, |_| {}), FILE);
    let changed = edited(FILE, |root| at(root, 2).attributes[0].1 = "it's <\n".into());
    assert_eq!(changed, FILE.replace("p &#38; q", "it&apos;s &lt;&#10;"));
    let added = edited(FILE, |root| at(root, 3).attributes.push(("three".into(), "3".into())));
    assert_eq!(added, FILE.replace("\"2\">", "\"2\"\n\t\t   three=\"3\">"));
    assert_eq!(
        edited(FILE, |root| _ = at(root, 2).attributes.pop()),
        FILE.replace(" y=\"1 && 2\"", "")
    );
    let renamed = edited(FILE, |root| at(root, 1).name = "z".into());
    assert_eq!(renamed, FILE.replace("<a>", "<z>").replace("</a>", "</z>"));
}

#[test]
fn an_element_that_moves_takes_its_comments_and_a_new_indent() {
    let moved = edited(&FILE.replace('\n', "\r\n"), |root| {
        let (c, b) = (at(root, 1).children.remove(1), at(root, 1).children.remove(0));
        root.children[1].children.push(b);
        root.children.push(c);
    });
    let expected = "<root>
\t<a> <!-- head -->
\t</a>
\t<e>
\t\t<!-- before b -->
\t\t<b x = 'p &#38; q' y=\"1 && 2\" /> <!-- after b -->
\t</e>
\t<c one=\"1\"
\t   two=\"2\">
\t\t<?keep this?>
\t\t<d>text &lt; <![CDATA[<more>]]></d>
\t\t<!-- end of c -->
\t</c >
</root>
";
    assert!(moved.ends_with(&expected.replace('\n', "\r\n")), "{moved}");
}

#[test]
fn a_first_child_gets_a_line_of_its_own() {
    let add = |root: &mut Outline| root.children.push(Outline::new("a"));
    assert_eq!(edited("<r></r>", add), "<r>\n  <a/>\n</r>");
    assert_eq!(edited("<r>\n  <!-- x -->\n</r>", add), "<r>\n  <a/>\n  <!-- x -->\n</r>");
}

#[test]
fn a_deleted_element_leaves_its_comments() {
    let deleted = edited(FILE, |root| root.children[0] = Outline::new("new"));
    let kept = [
        "<!-- head -->",
        "<!-- before b -->",
        "<!-- after b -->",
        "<?keep this?>",
        "<!-- end of c -->",
    ];
    assert!(
        deleted.ends_with(&format!("<root>\n\t{}\n\t<new/>\n\t<e/>\n</root>\n", kept.join("\n\t"))),
        "{deleted}"
    );
}

#[test]
fn a_copy_has_the_text_of_its_original_which_keeps_the_comments() {
    let copied = edited(FILE, |root| {
        let copies = [at(root, 2).clone(), at(root, 4).clone()];
        root.children.splice(..0, copies);
    });
    let copies =
        "<root>\n\t<b x = 'p &#38; q' y=\"1 && 2\" />\n\t<d>text &lt; <![CDATA[<more>]]></d>";
    assert_eq!(copied, FILE.replace("<root>", copies));
}

#[test]
fn the_encoding_stays_and_what_it_lacks_becomes_a_reference() {
    let set = |root: &mut Outline| root.attributes[0].1 = "é€😀".into();
    let declared = |label: &str, rest: &[u8]| {
        [format!("<?xml version='1.0' encoding='{label}'?>").as_bytes(), rest].concat()
    };
    let latin = declared("ISO-8859-1", b"<r a='' b='\xFC'/>");
    assert_eq!(
        edited_bytes(&latin, set),
        Ok(declared("ISO-8859-1", b"<r a='\xE9&#8364;&#128512;' b='\xFC'/>"))
    );
    let ascii = edited_bytes(&declared("US-ASCII", b"<r a=''/>"), set);
    assert_eq!(ascii, Ok(declared("US-ASCII", b"<r a='&#233;&#8364;&#128512;'/>")));
    assert!(
        edited_bytes(&latin, |root| root.name = "木".into())
            .unwrap_err()
            .contains("encoding cannot hold")
    );
    let utf16 = |text: &str| {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>()
    };
    assert_eq!(edited_bytes(&utf16("<r a=''/>"), set), Ok(utf16("<r a='é€😀'/>")));
    for mark in ["", "\u{FEFF}"] {
        assert_eq!(edited(&format!("{mark}<r a=''/>"), set), format!("{mark}<r a='é€😀'/>"));
    }
}

#[test]
fn what_no_file_can_hold_is_refused() {
    let refusal = |edit: fn(&mut Outline)| {
        edited_bytes(FILE.as_bytes(), |root| edit(at(root, 2))).unwrap_err()
    };
    assert!(refusal(|b| b.name = "b><c".into()).contains("element's name"));
    assert!(refusal(|b| b.attributes[0].0 = "x y".into()).contains("attribute's name"));
    assert!(refusal(|b| b.attributes[0].0 = "y".into()).contains("twice"));
    assert!(refusal(|b| b.attributes[0].1 = "\0".into()).contains("U+0000"));
    assert!(refusal(|b| b.key = Some(6)).contains("no element with the key 6"));
}

fn without_keys(mut outline: Outline) -> Outline {
    outline.key = None;
    outline.children = outline.children.into_iter().map(without_keys).collect();
    outline
}

fn count(outline: &Outline) -> usize {
    1 + outline.children.iter().map(count).sum::<usize>()
}

fn remarks(text: &str) -> Vec<&str> {
    let starts = text.match_indices("<!--").chain(text.match_indices("<?"));
    let mut remarks: Vec<_> = starts.filter_map(|(at, _)| text[at..].split('>').next()).collect();
    remarks.sort();
    remarks
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_edits_read_back_as_the_outline_with_every_comment_once(
        one_line: bool,
        steps in prop::collection::vec((0..5, 0..99_usize, 0..99_usize, "[a<&'\"é \n\r]{0,4}"), 0..12),
    ) {
        let file = if one_line { FILE.replace('\n', "") } else { FILE.to_owned() };
        let mut root = Document::from_bytes("f", &file).unwrap().outline();
        for (kind, from, to, value) in steps {
            let size = count(&root);
            let source = at(&mut root, from % size);
            let taken = match kind {
                0 => Some(source.clone()),
                1 => Some(Outline::new("new")),
                2 => source.children.pop(),
                3 => source.children.pop().and(None),
                _ => {
                    source.attributes.retain(|(name, _)| name != "x");
                    source.attributes.insert(0, ("x".into(), value));
                    None
                }
            };
            let size = count(&root);
            let siblings = &mut at(&mut root, to % size).children;
            let place = from % (siblings.len() + 1);
            siblings.splice(place..place, taken);
        }
        let text = edited(&file, |outline| *outline = root.clone());
        prop_assert_eq!(without_keys(Document::from_bytes("f", &text).unwrap().outline()), without_keys(root));
        prop_assert_eq!(remarks(&text), remarks(&file));
    }
}
