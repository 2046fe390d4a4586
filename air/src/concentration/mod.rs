//! Concentration is grains over the air behind the area that was really examined.

mod exposure;
mod file;
mod flags;
mod poisson;
mod roll_up;
mod row;
mod series;
mod tape;
mod trap;

pub use exposure::{Examined, Exposure, Grain};
pub use file::{read_rows, write_rows};
pub use flags::{Flag, Flags};
pub use poisson::poisson_limits;
pub use roll_up::roll_up;
pub use row::{LEAST_COVERAGE, Period, Row};
pub use series::{Series, Source};
pub use tape::Strip;
pub use trap::{TapeMm, Trap};
