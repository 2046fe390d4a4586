//! A table's dates, which are all in one order.

use std::collections::BTreeMap;

use jiff::civil::{Date, Time};

use super::layout::Entry;
use crate::time::parse_reading;
use crate::{DateOrder, Error, TimeError};

/// Whether it is meant as a date, even if it cannot be read by itself.
pub(super) fn is_date(text: &str) -> bool {
    // Most cells are counts, and no date is this short.
    text.len() >= 6 && !matches!(parse(text, None), Err(TimeError::Unreadable | TimeError::UnreadableDate))
}

fn parse(text: &str, order: Option<DateOrder>) -> Result<(Date, Time), TimeError> {
    match parse_reading(text, order) {
        Ok((reading, _)) => Ok((reading.date(), reading.time())),
        Err(TimeError::NoTimeOfDay(date)) => Ok((date, Time::midnight())),
        Err(error) => Err(error),
    }
}

/// The date for each text. One date such as 13/04/2026 settles the order for all.
pub(super) fn read<'a>(
    entries: &'a [Entry],
    order: Option<DateOrder>,
    day_boundary: Time,
) -> Result<BTreeMap<&'a str, Date>, Error> {
    let mut texts: Vec<_> = entries.iter().map(|entry| (&*entry.date, entry.line)).collect();
    texts.dedup_by_key(|(text, _)| *text);
    let order = order.or_else(|| evident_order(&texts));
    let date = |&(text, line): &(&'a str, usize)| {
        let cause = match parse(text, order) {
            Ok((date, time)) if time == Time::midnight() || time == day_boundary => return Ok((text, date)),
            Ok((_, time)) => {
                let time = time.strftime("%H:%M");
                format!("has a time; only daily values are read, and if days begin then, give --day-boundary {time}")
            }
            Err(TimeError::AmbiguousDate { day_first, month_first }) => {
                format!("could be {day_first} or {month_first}; give --dates day-first or --dates month-first")
            }
            Err(TimeError::ShortYear) => "has a short year; give --dates day-first or --dates month-first".to_owned(),
            Err(error @ TimeError::WrongWeekday(..)) => format!("cannot be: {error}"),
            Err(_) if order.is_some() => "is not a date in the order of the others".to_owned(),
            Err(_) => "is not a date; write it like 2026-04-10".to_owned(),
        };
        Err(Error::Line { line, cause: format!("the date {text:?} {cause}") })
    };
    texts.iter().map(date).collect()
}

/// The only order in which every date can be read, if that is needed at all.
fn evident_order(texts: &[(&str, usize)]) -> Option<DateOrder> {
    let all_in = |order| texts.iter().map(|(text, _)| Some(parse(text, order).ok()?.0)).collect::<Option<Vec<_>>>();
    // 26/04/10, 26/04/11 can be read with the day first, and would then be a year apart.
    let is_daily =
        |dates: Vec<Date>| dates.windows(2).any(|pair| pair[0].duration_until(pair[1]).abs().as_hours() < 24 * 32);
    if all_in(None).is_some() {
        return None;
    }
    let mut possible =
        [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter().filter_map(|it| Some((it, all_in(Some(it))?)));
    let (order, dates) = possible.next()?;
    (possible.next().is_none() && is_daily(dates)).then_some(order)
}
