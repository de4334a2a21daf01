//! Lays Go out as `gofmt` would: no spaces around a tight operator inside a larger expression, and a struct's types in a
//! column. It reads what the printer writes, where an expression is on one line and each binary operator has spaces.

/// The operators of each precedence, from the loosest. An assignment's sides are whole expressions.
const LEVELS: [&[&str]; 6] = [
    &["=", ":="],
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["+", "-", "|", "^"],
    &["*", "/", "%", "<<", ">>", "&", "&^"],
];
const FIRST_TIGHT: usize = 4;

pub fn format(text: &str) -> String {
    let (mut lines, mut out) = (text.lines(), Vec::new());
    while let Some(line) = lines.next() {
        out.push(statement(line));
        if line.ends_with(" struct {") && !line.starts_with("//") {
            let fields = Vec::from_iter(lines.by_ref().take_while(|line| *line != "}"));
            let width = fields.iter().filter_map(|field| field.find(' ')).max().unwrap_or(0);
            let align = |field: &&str| field.split_once(' ').map(|(name, ty)| format!("{name:width$} {ty}"));
            out.extend(fields.iter().map(|field| align(field).unwrap_or(field.to_string())).chain(["}".into()]));
        }
    }
    out.join("\n")
}

fn statement(line: &str) -> String {
    let code = line.trim_start_matches(['\t', '}', ' ']);
    if code.starts_with("//") {
        return line.into();
    }
    let (indent, inner) = (&line[..line.len() - code.len()], code.strip_suffix(" {").unwrap_or(code));
    format!("{indent}{}{}", expression(inner, 1), &code[inner.len()..])
}

/// The place of each byte that is in no literal and inside no bracket. The outermost brackets count.
fn outside(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut open, mut quote, mut is_escaped) = (0, None, false);
    text.bytes().enumerate().filter(move |&(_, byte)| {
        if let Some(mark) = quote {
            quote = (is_escaped || byte != mark).then_some(mark);
            is_escaped = !is_escaped && byte == b'\\';
            return false;
        }
        quote = matches!(byte, b'"' | b'\'').then_some(byte);
        open -= i32::from(b")]}".contains(&byte));
        let is_outside = open == 0;
        open += i32::from(b"([{".contains(&byte));
        is_outside
    })
}

/// `depth` is 1 for a whole expression, and more the further in it is.
fn expression(text: &str, depth: usize) -> String {
    let spaces = Vec::from_iter(outside(text).filter(|&(_, byte)| byte == b' ').map(|(place, _)| place));
    for (level, operators) in LEVELS.iter().enumerate() {
        let found = Vec::from_iter(spaces.windows(2).filter(|two| operators.contains(&&text[two[0] + 1..two[1]])));
        if found.is_empty() {
            continue;
        }
        let would_merge = found.iter().any(|two| text[two[0]..].starts_with(" - -"));
        let gap = if depth == 1 || level < FIRST_TIGHT || would_merge { " " } else { "" };
        let (mut out, mut start, depth) = (String::new(), 0, depth + usize::from(level > 0));
        for two in found {
            out += &format!("{}{gap}{}{gap}", expression(&text[start..two[0]], depth), &text[two[0] + 1..two[1]]);
            start = two[1] + 1;
        }
        return out + &expression(&text[start..], depth);
    }
    operand(text, depth)
}

fn operand(text: &str, depth: usize) -> String {
    let brackets = Vec::from_iter(outside(text).filter(|(_, byte)| b"([{}])".contains(byte)));
    let (mut out, mut start) = (String::new(), 0);
    for pair in brackets.chunks_exact(2) {
        let ((open, bracket), (close, _)) = (pair[0], pair[1]);
        let inner = &text[open + 1..close];
        let mut ends = Vec::from_iter(outside(inner).filter(|&(_, byte)| byte == b',').map(|(place, _)| place));
        let is_call = text[..open].ends_with(|last: char| last.is_alphanumeric() || "_)]".contains(last));
        let depth = match bracket {
            b'{' => 1,
            b'[' => depth + 1,
            _ if is_call => depth + usize::from(!ends.is_empty()),
            _ => (depth - 1).max(1),
        };
        ends.push(inner.len());
        let mut from = 0;
        out += &text[start..=open];
        for end in ends {
            out += &expression(&inner[from..end], depth);
            from = end;
        }
        start = close;
    }
    out + &text[start..]
}
