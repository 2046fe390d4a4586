//! A date and time as people type it.

use std::fmt;
use std::sync::LazyLock;

use jiff::civil::{DateTime, Time};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{ToSpan, ZonedDateTime};
use regex_lite::Regex;

use super::date::parse_date;
use super::{DateOrder, TimeError, parse_offset, parse_zone, rfc3339};

/// Zones whose abbreviations are understood at any site. "CST" is left to the site's own zone, since three share it.
const ABBREVIATED_ZONES: [&str; 7] = [
    "Europe/Brussels",
    "Europe/Athens",
    "Europe/Lisbon",
    "Europe/London",
    "America/New_York",
    "America/Denver",
    "America/Los_Angeles",
];

const TIME: &str = r"\d{1,2}[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?(?:\s*(?:[ap]\.?m\.?|uhr|hrs|h))?|\d{1,2}\s*h(?:\d\d)?|\d{1,2}\s*(?:[ap]\.?m\.?|uhr)|\d{4}(?:\d\d)?|noon";
const OFFSET: &str = r"(?:utc|gmt)?\s*[+-]\d{1,2}(?::?\d\d)?|z|[a-z]{3,4}";

/// An instant that someone typed.
#[derive(Clone, Debug)]
pub struct Start {
    /// In the site's zone where there is one, and otherwise in the zone or at the offset that was typed.
    pub at: ZonedDateTime,
    /// Neither the text nor the site gave a zone, so UTC was taken. The user should be told.
    pub is_zone_assumed: bool,
}

impl Start {
    /// A time without a zone is in `site_zone`. With neither it is UTC, so that no result depends on the computer's
    /// own setting.
    pub fn parse(text: &str, site_zone: Option<&TimeZone>) -> Result<Self, TimeError> {
        let (text, named_zone) = split_zone_name(text)?;
        let (reading, offset) = parse_reading(text, None)?;
        let zone = named_zone.as_ref().or(site_zone);
        let at = match (&offset, zone) {
            (None, _) => on_clocks_of(zone.unwrap_or(&TimeZone::UTC), reading)?,
            (Some(text), _) => {
                let offset = parse_offset(text).or_else(|| abbreviated_offset(text, reading, zone));
                let not_in_force = || TimeError::NotInForce(text.to_uppercase());
                let at = on_clocks_of(&TimeZone::fixed(offset.ok_or_else(not_in_force)?), reading)?;
                let in_named_zone = named_zone.clone().map_or(at.clone(), |zone| at.with_time_zone(zone));
                if at.offset() != Offset::UTC && at.offset() != in_named_zone.offset() {
                    return Err(not_in_force());
                }
                in_named_zone
            }
        };
        let at = site_zone.map_or(at.clone(), |zone| at.with_time_zone(zone.clone()));
        Ok(Self { at, is_zone_assumed: offset.is_none() && zone.is_none() })
    }
}

/// In words and in RFC 3339, to be shown back to whoever typed it.
impl fmt::Display for Start {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} ({})", self.at.strftime("%A %-d %B %Y, %H:%M %:Q"), rfc3339(&self.at))
    }
}

/// Such as `06:00`, `6h` or `6am`.
pub fn parse_time_of_day(text: &str) -> Result<Time, TimeError> {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(\d{1,2}?)(?:\s*[:.h]?(\d\d)(?:[:.]?(\d\d)(?:[.,]\d+)?)?)?\s*(?:([ap])\.?m\.?|uhr|hrs|h)?$")
    });
    let text = text.trim().to_lowercase().replace("noon", "12:00");
    let time = PARTS.captures(&text).and_then(|parts| {
        let [hour, minute, second] =
            [1, 2, 3].map(|at| parts.get(at).and_then(|it| it.as_str().parse().ok()).unwrap_or(0));
        let hour = match parts.get(4).map(|half| half.as_str()) {
            None => hour,
            Some(_) if !(1..=12).contains(&hour) => return None,
            Some(half) => hour % 12 + if half == "p" { 12 } else { 0 },
        };
        Time::new(hour, minute, second, 0).ok()
    });
    time.ok_or(TimeError::UnreadableTime)
}

/// Takes `[Europe/Zurich]` or `Europe/Zurich` off the end.
fn split_zone_name(text: &str) -> Result<(&str, Option<TimeZone>), TimeError> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(.*?)(?:\s*\[(.*)\]|\s+\(?([A-Za-z]+/[A-Za-z][\w/+-]*)\)?)$"));
    let text = text.trim();
    let Some(parts) = NAME.captures(text) else { return Ok((text, None)) };
    let part = |at| parts.get(at).map(|part| part.as_str());
    Ok((part(1).unwrap_or(text), part(2).or(part(3)).map(parse_zone).transpose()?))
}

/// What the clock showed, and the offset or abbreviation after it.
pub(crate) fn parse_reading(text: &str, order: Option<DateOrder>) -> Result<(DateTime, Option<String>), TimeError> {
    static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let time = format!(r"(?P<time>{TIME})\s*(?:\(?(?P<offset>{OFFSET})\)?)?");
        [
            pattern(&format!(r"^(?P<date>\d{{8}})[t_-]?{time}$")),
            pattern(&format!(r"^(?P<date>.*\d)(?:t|[\s,_@]+(?:(?:at|um|à|a las|-)\s+)?){time}$")),
            pattern(&format!(r"^{time}[\s,]+(?P<date>\d.*|on .*)$")),
        ]
    });
    // Word processors and phones put in no-break spaces and typographic dashes.
    let text = text.to_lowercase().replace(char::is_whitespace, " ").replace(['−', '–', '‑'], "-");
    match parse_date(&text, order) {
        Ok(date) => return Err(TimeError::NoTimeOfDay(date)),
        Err(TimeError::UnreadableDate) => {}
        Err(error) => return Err(error),
    }
    let parts = FORMS.iter().find_map(|form| form.captures(&text)).ok_or(TimeError::Unreadable)?;
    let date = parse_date(&parts["date"], order)?;
    let reading = match &parts["time"] {
        "24:00" | "24:00:00" => date.to_datetime(Time::midnight()).saturating_add(1.day()),
        time => date.to_datetime(parse_time_of_day(time)?),
    };
    Ok((reading, parts.name("offset").map(|offset| offset.as_str().to_owned())))
}

fn on_clocks_of(zone: &TimeZone, reading: DateTime) -> Result<ZonedDateTime, TimeError> {
    let candidates = zone.to_ambiguous_zoned_datetime(reading);
    let zone = zone.iana_name().unwrap_or("the site").to_owned();
    let text =
        |offset: Offset| ZonedDateTime::default().with_time_zone(TimeZone::fixed(offset)).strftime("%:z").to_string();
    match candidates.offset() {
        AmbiguousOffset::Gap { before, after } => {
            Err(TimeError::Skipped { zone, before: text(before), after: text(after) })
        }
        AmbiguousOffset::Fold { before, after } => {
            Err(TimeError::Repeated { zone, before: text(before), after: text(after) })
        }
        AmbiguousOffset::Unambiguous { .. } => candidates.unambiguous().map_err(|_| TimeError::Unreadable),
    }
}

/// People write CET in summer and mean either of two hours, so an abbreviation counts only while it is in force.
fn abbreviated_offset(abbreviation: &str, reading: DateTime, site_zone: Option<&TimeZone>) -> Option<Offset> {
    let abbreviation = match abbreviation {
        "mez" => "cet",
        "mesz" => "cest",
        other => other,
    };
    let zones =
        site_zone.cloned().into_iter().chain(ABBREVIATED_ZONES.iter().filter_map(|name| TimeZone::get(name).ok()));
    let candidates = zones.map(|zone| zone.to_ambiguous_zoned_datetime(reading));
    let mut instants = candidates.flat_map(|it| [it.clone().earlier(), it.later()]).flatten();
    let is_meant = |at: &ZonedDateTime| {
        at.datetime() == reading && at.strftime("%Z").to_string().eq_ignore_ascii_case(abbreviation)
    };
    instants.find(is_meant).map(|at| at.offset())
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}
