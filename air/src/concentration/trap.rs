//! The trap's geometry: from length to time, and from area to air.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Millimetres along the tape, from the early end of the deposit.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct TapeMm(pub f64);

/// The default is Hirst's seven-day trap.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trap {
    /// The nominal flow, from which every `per_m3` comes.
    pub flow_l_min: f64,
    /// Gives a second value beside each nominal one.
    pub measured_flow_l_min: Option<f64>,
    pub tape_speed_mm_h: f64,
    pub deposit_width_mm: f64,
}

impl Default for Trap {
    fn default() -> Self {
        Self { flow_l_min: 10.0, measured_flow_l_min: None, tape_speed_mm_h: 2.0, deposit_width_mm: 14.0 }
    }
}

impl Trap {
    /// The ranges are wide enough for any slit trap, and refuse a value in m³/h or mm a day.
    pub fn check(&self) -> Result<(), Error> {
        let settings = [
            ("flow", Some(self.flow_l_min), 1.0..=100.0, "L/min"),
            ("measured flow", self.measured_flow_l_min, 1.0..=100.0, "L/min"),
            ("tape speed", Some(self.tape_speed_mm_h), 0.5..=30.0, "mm/h"),
            ("deposit width", Some(self.deposit_width_mm), 2.0..=30.0, "mm"),
        ];
        for (name, value, range, unit) in settings {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                let (least, most) = range.into_inner();
                return Err(Error::invalid(format!("the {name} is {value}, and must be {least} to {most} {unit}")));
            }
        }
        Ok(())
    }

    /// How long after the start the tape at this place passed the slit, to the second.
    pub fn time_at(&self, place: TapeMm) -> SignedDuration {
        SignedDuration::from_secs((place.0 / self.tape_speed_mm_h * 3600.0).round() as i64)
    }

    /// How far the tape moves in this time.
    pub fn travel(&self, time: SignedDuration) -> TapeMm {
        TapeMm(time.as_secs_f64() * self.tape_speed_mm_h / 3600.0)
    }

    /// The deposit of 24 hours.
    pub fn day_mm2(&self) -> f64 {
        24.0 * self.tape_speed_mm_h * self.deposit_width_mm
    }

    /// The air behind an area, at the nominal flow.
    pub fn volume_m3(&self, area_mm2: f64) -> f64 {
        self.volume_at(self.flow_l_min, area_mm2)
    }

    pub fn measured_volume_m3(&self, area_mm2: f64) -> Option<f64> {
        self.measured_flow_l_min.map(|flow| self.volume_at(flow, area_mm2))
    }

    fn volume_at(&self, flow_l_min: f64, area_mm2: f64) -> f64 {
        let hours = area_mm2 / (self.tape_speed_mm_h * self.deposit_width_mm);
        hours * flow_l_min * 60.0 / 1000.0
    }
}
