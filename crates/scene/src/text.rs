//! The lines, words and numbers of the text formats. Text stays bytes: only UTF-16 declares its encoding.

use std::borrow::Cow;
use std::io::Read;

pub(crate) fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text)
}

/// UTF-16 that begins with its byte-order mark comes out as UTF-8, and everything else as it is.
pub(crate) fn decoded(bytes: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).build(bytes)
}

/// Control bytes count too: files end in NUL padding or in DOS's end-of-file mark.
fn is_space(byte: &u8) -> bool {
    *byte <= b' '
}

pub(crate) fn trim(text: &[u8]) -> &[u8] {
    trim_end(&text[text.iter().position(|byte| !is_space(byte)).unwrap_or(text.len())..])
}

pub(crate) fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|byte| !is_space(byte)).map_or(0, |last| last + 1)]
}

/// The first word of trimmed text, and the trimmed rest. Text pasted from a web page has no-break spaces.
pub(crate) fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();
    let end = (0..text.len()).find(|&at| is_space(&text[at]) || text[at..].starts_with(NO_BREAK_SPACE));
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word, trim(rest.strip_prefix(NO_BREAK_SPACE).unwrap_or(rest)))
}

/// Up to a comment.
pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(is_space).filter(|word| !word.is_empty()).take_while(|word| word[0] != b'#')
}

pub(crate) fn without_comment(text: &[u8]) -> &[u8] {
    let start = memchr::memchr_iter(b'#', text).find(|&at| at == 0 || is_space(&text[at - 1]));
    trim(&text[..start.unwrap_or(text.len())])
}

/// For messages and names. It leaves out control characters, which would steer a terminal.
pub(crate) fn lossy(text: &[u8]) -> String {
    String::from_utf8_lossy(text).replace(|letter: char| letter.is_control() && letter != '\t', "\u{fffd}")
}

pub(crate) fn quoted(names: &[String]) -> String {
    Vec::from_iter(names.iter().map(|name| format!("{name:?}"))).join(", ")
}

/// In lower case: "oldOak_2k.png" has "old", "oak", "k" and "png".
pub(crate) fn name_words(name: &[u8]) -> Vec<String> {
    let runs = name.split(|byte| !byte.is_ascii_alphabetic());
    let words = runs.flat_map(|run| run.chunk_by(|a, b| a.is_ascii_uppercase() || b.is_ascii_lowercase()));
    words.map(|word| lossy(word).to_ascii_lowercase()).collect()
}

/// How Microsoft's C library prints a number that is not finite: `-1.#IND`, `1.#INF00`, `-nan(ind)`.
fn is_windows_nan(word: &[u8]) -> bool {
    let unsigned = word.strip_prefix(b"-").or(word.strip_prefix(b"+")).unwrap_or(word);
    matches!(unsigned, [b'1', b'.' | b',', b'#', ..] | [b'n' | b'N', b'a' | b'A', b'n' | b'N', b'(', ..])
}

/// Reads decimal commas and Fortran's `D` exponents too. A comma that may be anything else is an error.
pub(crate) fn number(word: &[u8]) -> Result<Option<f64>, String> {
    let parse = |word: &[u8]| str::from_utf8(word).ok()?.parse().ok();
    let respell = |&byte: &u8| match byte {
        b',' => b'.',
        b'd' | b'D' => b'e',
        other => other,
    };
    let bare = word.strip_suffix(b",").unwrap_or(word);
    let value = parse(bare)
        .or_else(|| is_windows_nan(bare).then_some(f64::NAN))
        .or_else(|| parse(&bare.iter().map(respell).collect::<Vec<_>>()));
    if value.is_none() && bare.contains(&b',') {
        let shown = lossy(&word[..word.len().min(40)]);
        return Err(format!(
            "the comma in \"{shown}\" is no decimal comma; put spaces between numbers, and none within"
        ));
    }
    Ok(value)
}

fn split_line(text: &[u8]) -> (&[u8], &[u8]) {
    match memchr::memchr2(b'\n', b'\r', text) {
        Some(end) => (&text[..end], &text[end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 }..]),
        None => (text, &[]),
    }
}

/// Cuts text into pieces of about `size` bytes, each of which begins with a statement.
pub(crate) fn chunks(mut text: &[u8], size: usize) -> Vec<&[u8]> {
    let mut chunks = Vec::new();
    while !text.is_empty() {
        // The first line end may belong to a line that is continued; only a whole line tells.
        let mut rest = split_line(&text[size.min(text.len())..]).1;
        loop {
            let line;
            (line, rest) = split_line(rest);
            if !trim(line).ends_with(b"\\") {
                break;
            }
        }
        chunks.push(&text[..text.len() - rest.len()]);
        text = rest;
    }
    chunks
}

pub(crate) struct Statement<'a> {
    /// Where it begins, from 1.
    pub line: usize,
    pub keyword: &'a [u8],
    /// Trimmed, with continued lines joined and any comment still in place.
    pub rest: Cow<'a, [u8]>,
}

impl Statement<'_> {
    pub fn is(&self, keyword: &str) -> bool {
        self.keyword.eq_ignore_ascii_case(keyword.as_bytes())
    }

    fn continues_after(&self, line: &[u8]) -> bool {
        let Some(before) = line.strip_suffix(b"\\") else { return false };
        let takes_name = ["usemtl", "newmtl", "o", "g"].iter().any(|keyword| self.is(keyword));
        let in_comment = self.keyword.starts_with(b"#") || without_comment(line).len() < line.len();
        // 3ds Max writes the path of a map that has no file as a folder, with a final backslash.
        let ends_path = self.keyword.len() > 2
            && words(before)
                .last()
                .is_some_and(|word| before.ends_with(word) && !matches!(number(word), Ok(Some(_))));
        !(takes_name || in_comment || ends_path)
    }
}

pub(crate) struct Statements<'a> {
    text: &'a [u8],
    pub lines_read: usize,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a [u8], lines_before: usize) -> Self {
        Self { text, lines_read: lines_before }
    }

    pub fn unread(&self) -> &'a [u8] {
        self.text
    }

    /// Trimmed, and with no regard to continuation.
    pub fn next_line(&mut self) -> Option<&'a [u8]> {
        if self.text.is_empty() {
            return None;
        }
        let line;
        (line, self.text) = split_line(self.text);
        self.lines_read += 1;
        // Files that were joined end to end have byte-order marks in the middle.
        Some(trim(without_bom(line)))
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Statement<'a>;

    /// Comments come as statements whose keyword begins with `#`, since some of them carry data.
    fn next(&mut self) -> Option<Statement<'a>> {
        let (keyword, mut part) = loop {
            match self.next_line()? {
                [] => {}
                line => break split_word(line),
            }
        };
        let mut statement = Statement { line: self.lines_read, keyword, rest: Cow::Borrowed(part) };
        while statement.continues_after(part) {
            part = self.next_line().unwrap_or_default();
            let joined = statement.rest.to_mut();
            joined.pop();
            joined.push(b' ');
            joined.extend_from_slice(part);
        }
        Some(statement)
    }
}
