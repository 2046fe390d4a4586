//! Days and two-hour bins, which follow the site's clock and not the drum.

use std::ops::Range;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use crate::Error;

#[derive(Clone, Debug)]
pub struct Clock {
    pub zone: TimeZone,
    /// When a day begins. A day has the date on which it begins.
    pub day_boundary: Time,
}

impl Clock {
    pub fn midnight(zone: TimeZone) -> Self {
        Self { zone, day_boundary: Time::midnight() }
    }

    /// Half-open, and 23 or 25 hours long when the clocks change.
    pub fn day(&self, date: Date) -> Result<Range<ZonedDateTime>, Error> {
        Ok(self.hours_into(date, 0)?..self.hours_into(date, 24)?)
    }

    /// The days that share time with `span`.
    pub fn days(&self, span: &Range<Timestamp>) -> Result<Vec<Range<ZonedDateTime>>, Error> {
        self.periods(span, 24)
    }

    /// The bins that share time with `span`. They divide each day at every second hour of the clock, so one is an hour
    /// shorter or longer when the clocks change.
    pub fn bins(&self, span: &Range<Timestamp>) -> Result<Vec<Range<ZonedDateTime>>, Error> {
        self.periods(span, 2)
    }

    fn periods(&self, span: &Range<Timestamp>, step_hours: usize) -> Result<Vec<Range<ZonedDateTime>>, Error> {
        let first = self.zone.to_datetime(span.start).date().checked_sub(2.days())?;
        let mut edges: Vec<ZonedDateTime> = Vec::new();
        for hours in (0..).step_by(step_hours) {
            let edge = self.hours_into(first, hours)?;
            // A clock change can map two readings onto one instant.
            if edges.last().is_none_or(|last| *last < edge) {
                edges.push(edge);
            }
            if edges.last().is_some_and(|last| last.timestamp() >= span.end) {
                break;
            }
        }
        let periods = edges.windows(2).filter(|pair| pair[1].timestamp() > span.start);
        Ok(periods.map(|pair| pair[0].clone()..pair[1].clone()).collect())
    }

    /// By the clock's face: a skipped reading moves forward, and a repeated one is the first.
    fn hours_into(&self, date: Date, hours: i64) -> Result<ZonedDateTime, Error> {
        Ok(self.zone.to_zoned_datetime(date.to_datetime(self.day_boundary).checked_add(hours.hours())?)?)
    }
}
