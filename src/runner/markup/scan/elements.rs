//! The elements that can hold others, and the tags that end one which was left open.

pub struct Element {
    /// The start tags and the end tags that end it.
    ended_by: [&'static str; 2],
}

const IN_TABLE: &str = "tr tbody tfoot thead table";
const BLOCKS: &str = "address blockquote center dd dir div dl dt fieldset form h1 h2 h3 h4 h5 h6 hr \
                      isindex li menu noframes ol p param pre";

impl Element {
    /// To FitNesse any other tag, `<b>` and `<tbody>` too, stands alone.
    pub fn named(name: &str) -> Option<Element> {
        let mut buffer = [0; "blockquote".len()];
        let lower = buffer.get_mut(..name.len())?;
        lower.copy_from_slice(name.as_bytes());
        lower.make_ascii_lowercase();
        let ended_by = match &*lower {
            b"td" => ["td tr tbody tfoot thead", IN_TABLE],
            b"th" => ["th tr tbody tfoot thead", IN_TABLE],
            b"tr" => ["tr tbody tfoot thead", "tbody tfoot thead table"],
            b"span" | b"html" => ["", ""],
            b"a" => ["a p div td tr form li", "p div td tr form li body html"],
            b"table" | b"div" | b"ul" | b"ol" | b"dl" | b"applet" | b"object" | b"blockquote" => {
                ["", "body html"]
            }
            b"p" => [BLOCKS, "body html"],
            [b'h', b'1'..=b'6'] => ["h1 h2 h3 h4 h5 h6 param", "body html"],
            b"li" => ["li", "ul ol body html"],
            b"dd" | b"dt" => ["dd dt", "dl body html"],
            b"label" => ["label", ""],
            b"form" => ["form", "html body table"],
            b"option" => ["input textarea select option", "select form body html"],
            b"select" => ["input textarea select", "form body html"],
            b"textarea" => ["input textarea select option", "form body html"],
            b"title" => ["title body", "head html"],
            b"head" => ["head body", "html"],
            b"body" => ["body", "html"],
            b"frameset" => ["", "html"],
            _ => return None,
        };
        Some(Element { ended_by })
    }

    pub fn is_ended_by(&self, name: &str, is_end: bool) -> bool {
        let names = self.ended_by[usize::from(is_end)].as_bytes();
        !name.is_empty()
            && names.split(|byte| *byte == b' ').any(|it| it.eq_ignore_ascii_case(name.as_bytes()))
    }
}
