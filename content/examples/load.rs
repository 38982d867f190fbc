//! Loads each scene file that it is given, and prints the time that took and what the file holds.

use std::time::Instant;

fn main() -> Result<(), lucerna_content::Error> {
    for path in std::env::args_os().skip(1) {
        let start = Instant::now();
        let scene = lucerna_content::load(&path)?;
        println!("{}: loaded in {:.3} s\n{}\n", path.display(), start.elapsed().as_secs_f64(), scene.summary());
    }
    Ok(())
}
