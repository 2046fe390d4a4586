//! Times as people write them, and the days and bins of a site's clock.

mod clock;
mod date;
mod start;

pub use clock::Clock;
pub use date::DateOrder;
use jiff::ZonedDateTime;
use jiff::tz::{Offset, TimeZone};
pub(crate) use start::parse_reading;
pub use start::{Start, parse_time_of_day};

/// Each message names the cause and the fix. The caller adds the text and where it came from.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TimeError {
    #[error("not a date and time that can be read; write it like 2026-04-10 09:00")]
    Unreadable,
    #[error("not a date that can be read; write it like 2026-04-10")]
    UnreadableDate,
    #[error("not a time of day; write it like 06:00")]
    UnreadableTime,
    #[error("ambiguous: it could be {day_first} or {month_first}; write it as one of those")]
    AmbiguousDate { day_first: jiff::civil::Date, month_first: jiff::civil::Date },
    #[error("the year is ambiguous; write it with four digits")]
    ShortYear,
    #[error("{0} is a {1}; correct the date or the weekday")]
    WrongWeekday(jiff::civil::Date, String),
    #[error("no time of day; add the time at which the tape began, as in \"{0} 09:00\"")]
    NoTimeOfDay(jiff::civil::Date),
    #[error("the clocks of {zone} skipped that time for daylight saving; add the offset, {before} or {after}")]
    Skipped { zone: String, before: String, after: String },
    #[error("the clocks of {zone} showed that time twice; add the offset, {before} for the first or {after}")]
    Repeated { zone: String, before: String, after: String },
    #[error(
        "{0} is not the time in force on that date; give an offset such as +02:00, or a zone such as Europe/Zurich"
    )]
    NotInForce(String),
    #[error("{0:?} is not a time zone; use a name such as Europe/Zurich, UTC, or an offset such as +01:00")]
    UnknownZone(String),
}

/// An IANA name, `UTC`, or an offset such as `+01:00` or `UTC+1`.
pub fn parse_zone(text: &str) -> Result<TimeZone, TimeError> {
    let text = text.trim();
    let zone = parse_offset(text).map(TimeZone::fixed).or_else(|| TimeZone::get(text).ok());
    zone.filter(|zone| !zone.is_unknown()).ok_or_else(|| TimeError::UnknownZone(text.to_owned()))
}

fn parse_offset(text: &str) -> Option<Offset> {
    let text = text.to_lowercase().replace(' ', "");
    let signed = ["utc", "gmt", "z"].iter().find_map(|name| text.strip_prefix(name)).unwrap_or(&text);
    if signed.is_empty() {
        return (!text.is_empty()).then_some(Offset::UTC);
    }
    let (sign, digits) = signed.strip_prefix('+').map(|it| (1, it)).or(signed.strip_prefix('-').map(|it| (-1, it)))?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2)?,
        None => (digits, "0"),
    };
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let seconds = sign * (i32::from(hours) * 3600 + i32::from(minutes) * 60);
    Offset::from_seconds(seconds).ok().filter(|_| hours <= 14 && minutes < 60)
}

/// To the second, with the zone's offset.
pub fn rfc3339(time: &ZonedDateTime) -> String {
    let format = if time.offset() == Offset::UTC { "%Y-%m-%dT%H:%M:%SZ" } else { "%Y-%m-%dT%H:%M:%S%:z" };
    time.strftime(format).to_string()
}
