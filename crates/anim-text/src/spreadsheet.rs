//! Tables of numbers, as spreadsheets and scripts save them.

use csv::{ReaderBuilder, StringRecord};

const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// How far down a header is looked for.
const MOST_TITLE_LINES: usize = 200;

/// A column that is looked for, in any letter case.
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    name: &'a str,
    /// What may follow the name in brackets; anything, if this is none.
    unit: Option<&'a str>,
    is_required: bool,
}

impl<'a> Column<'a> {
    /// One that every row must fill.
    pub fn required(name: &'a str) -> Self {
        Self { name, unit: None, is_required: true }
    }

    /// One that may be missing or have empty cells.
    pub fn optional(name: &'a str) -> Self {
        Self { name, unit: None, is_required: false }
    }

    /// The same, but refused if its title gives another unit in brackets.
    pub fn in_unit(self, unit: &'a str) -> Self {
        Self { unit: Some(unit), ..self }
    }
}

/// Something wrong or odd in a table.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct Remark {
    /// Counted from 1.
    pub line: usize,
    /// What it is.
    pub message: String,
    /// What may be done about it.
    pub help: Option<String>,
}

impl Remark {
    fn new(line: usize, message: String) -> Self {
        Self { line, message, help: None }
    }

    fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// Calls `take` with each row's numbers, in the order of `columns`, and the byte of `text` at which the row starts.
/// It may say what is wrong with them. Returns warnings.
pub fn read_spreadsheet(
    text: &str,
    columns: &[Column<'_>],
    mut take: impl FnMut(&[Option<f64>], usize) -> Result<(), String>,
) -> Result<Vec<Remark>, Remark> {
    let header = find_header(text, columns)?;
    let mut reader = reader(&text[header.end..], header.delimiter);
    let mut record = StringRecord::new();
    let mut numbers = vec![None; columns.len()];
    loop {
        let row = text[header.end + reader.position().byte() as usize..].trim_start_matches(LINE_ENDS);
        let start = text.len() - row.len();
        let error = |message: String| Remark::new(crate::lines(&text[..start]).count() + 1, message);
        if !reader.read_record(&mut record).map_err(|fault| error(fault.to_string()))? {
            return Ok(header.near_misses(columns));
        }
        let cells = cells(&record, header.delimiter);
        if cells.clone().all(str::is_empty) || is_comment(row) || cells.clone().eq(&header.titles) {
            continue;
        }
        if cells.clone().skip(header.titles.len()).any(|cell| !cell.is_empty()) {
            let message = format!("this row has more cells than the header's {}", header.titles.len());
            return Err(error(message).with_help("numbers with decimal commas need semicolons or tabs between them"));
        }
        for ((number, column), place) in numbers.iter_mut().zip(columns).zip(&header.places) {
            *number = match place.and_then(|place| cells.clone().nth(place)).unwrap_or_default() {
                "" if column.is_required => return Err(error(format!("this row has no `{}`", column.name))),
                "" => None,
                cell => Some(
                    parse_number(cell, header.delimiter)
                        .map_err(|why| error(format!("`{cell}` in column `{}` {why}", column.name)))?,
                ),
            };
        }
        take(&numbers, start).map_err(error)?;
    }
}

struct Header {
    delimiter: u8,
    titles: Vec<String>,
    /// The place of each wanted column among the titles.
    places: Vec<Option<usize>>,
    /// The byte after it.
    end: usize,
    line: usize,
}

impl Header {
    /// Other columns are passed over, but not in silence where one looks like a wanted column that is missing.
    fn near_misses(&self, columns: &[Column<'_>]) -> Vec<Remark> {
        let missing =
            columns.iter().zip(&self.places).filter(|(_, place)| place.is_none()).map(|(column, _)| column.name);
        let warning = |name: &str| {
            let is_like = |title: &&String| {
                let title = name_and_unit(title).0.to_lowercase();
                let has_same_ends =
                    title.chars().next() == name.chars().next() && title.chars().last() == name.chars().last();
                if name.len() < 4 { has_same_ends } else { strsim::damerau_levenshtein(&title, name) == 1 }
            };
            let title = self.titles.iter().find(is_like)?;
            Some(
                Remark::new(self.line, format!("column `{title}` is not read"))
                    .with_help(format!("did you mean `{name}`?")),
            )
        };
        missing.filter_map(warning).collect()
    }
}

/// The space tells a comment from a spreadsheet's `#N/A`, or a colour.
fn is_comment(row: &str) -> bool {
    row.strip_prefix('#').is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// A run of spaces is one delimiter.
fn cells(record: &StringRecord, delimiter: u8) -> impl Iterator<Item = &str> + Clone {
    record.iter().map(|cell| cell.trim().trim_matches('"')).filter(move |cell| delimiter != b' ' || !cell.is_empty())
}

/// The first line that names every required column, under any delimiter.
fn find_header(text: &str, columns: &[Column<'_>]) -> Result<Header, Remark> {
    for (index, line) in crate::lines(text).take(MOST_TITLE_LINES).enumerate() {
        let end = line.as_ptr().addr() - text.as_ptr().addr() + line.len();
        for delimiter in DELIMITERS {
            let Some(Ok(record)) = reader(line.trim_start_matches('#'), delimiter).into_records().next() else {
                continue;
            };
            let titles: Vec<String> = cells(&record, delimiter).map(str::to_owned).collect();
            let titled = |column: &Column<'_>| -> Vec<usize> {
                (0..titles.len())
                    .filter(|&place| name_and_unit(&titles[place]).0.eq_ignore_ascii_case(column.name))
                    .collect()
            };
            // Words with spaces between them may be a title that happens to mention the columns.
            let is_prose = delimiter == b' ' && titles.len() > 2 * columns.len();
            if is_prose || columns.iter().any(|column| column.is_required && titled(column).is_empty()) {
                continue;
            }
            let place = |column: &Column<'_>| match titled(column)[..] {
                [] => Ok(None),
                [place] => match (name_and_unit(&titles[place]).1, column.unit) {
                    (Some(given), Some(unit)) if !given.eq_ignore_ascii_case(unit) => {
                        Err(format!("column `{}` must be in {unit}, not {given}", column.name))
                    }
                    _ => Ok(Some(place)),
                },
                _ => Err(format!("two columns are named `{}`", column.name)),
            };
            let places = columns.iter().map(place).collect::<Result<_, _>>();
            return Ok(Header {
                places: places.map_err(|why| Remark::new(index + 1, why))?,
                delimiter,
                titles,
                end,
                line: index + 1,
            });
        }
    }
    let required: Vec<&str> = columns.iter().filter(|column| column.is_required).map(|column| column.name).collect();
    Err(Remark::new(1, format!("there is no header that names the columns `{}`", required.join(","))))
}

/// Splits `x (m)` or `x [m]`.
fn name_and_unit(title: &str) -> (&str, Option<&str>) {
    let split = title.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '[']));
    split.map_or((title, None), |(name, unit)| (name.trim(), Some(unit.trim())))
}

fn parse_number(cell: &str, delimiter: u8) -> Result<f64, &'static str> {
    let number = match cell.parse::<f64>() {
        Ok(number) => Some(number),
        Err(_) => localized(cell, delimiter)?.parse().ok(),
    };
    number.filter(|number| (*number as f32).is_finite()).ok_or("is not a finite number")
}

/// Rewrites a typeset minus, a decimal comma and marks between thousands.
fn localized(cell: &str, delimiter: u8) -> Result<String, &'static str> {
    let cell = cell.trim_start_matches('\'').replace(['\u{2212}', '\u{2013}'], "-");
    let mark = match (cell.rfind(','), cell.rfind('.')) {
        (Some(comma), Some(point)) => Some(comma.max(point)),
        (Some(comma), None) if cell.matches(',').count() == 1 => {
            let could_be_thousands = cell.len() - comma == 4 && !cell.trim_start_matches(['-', '+']).starts_with('0');
            if could_be_thousands && delimiter == b',' {
                return Err(
                    "could have a decimal comma or a comma between thousands; write it with a point, or with none",
                );
            }
            Some(comma)
        }
        (None, Some(point)) if cell.matches('.').count() == 1 => Some(point),
        _ => None,
    };
    let (whole, fraction) = mark.map_or((cell.as_str(), ""), |mark| (&cell[..mark], &cell[mark + 1..]));
    let groups: Vec<&str> = whole.split([',', '.', ' ', '\'', '\u{2019}', '\u{a0}', '\u{202f}']).collect();
    if groups[1..].iter().any(|group| group.len() != 3) {
        return Err("is not a number");
    }
    Ok(if mark.is_some() { format!("{}.{fraction}", groups.concat()) } else { groups.concat() })
}
