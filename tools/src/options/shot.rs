//! The options that set up a shot: where the camera is and how it moves, the sun, the clip and the variant.

use anyhow::Result;
use glam::Vec3;
use lucerna_content::{Framing, LookAt, Scene, Sun};

use super::numbers::{parse_number, parse_positive};

/// Narrower and wider views than these, in degrees, are lost to rounding.
const NARROWEST_FOV: f32 = 0.001;
const WIDEST_FOV: f32 = 179.0;
/// The lowest sun that still lights the sky, in degrees.
const LOWEST_SUN: f32 = -10.0;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub(crate) struct ShotOptions {
    /// Put the camera at the first point, and look at the second
    #[arg(long, value_name = "X,Y,Z:X,Y,Z", value_parser = parse_look_at, allow_hyphen_values = true, help_heading = "Scene")]
    pub look_at: Option<LookAt>,
    /// The camera's field of view, from the image's top to its bottom
    #[arg(long, value_name = "DEGREES", value_parser = parse_fov, allow_negative_numbers = true, help_heading = "Scene")]
    pub fov: Option<f32>,
    /// Light the scene with a sun and a clear sky. The angles are in degrees [default: 60,65]
    #[arg(long, value_name = "ELEVATION[,AZIMUTH]", value_parser = parse_sun, require_equals = true, conflicts_with = "env", help_heading = "Scene")]
    pub sun: Option<Option<Sun>>,
    /// Play only the animation of this name, or of this number from 0
    #[arg(long, value_name = "NAME", help_heading = "Scene")]
    pub clip: Option<String>,
    /// Show the material variant of this name, or of this number from 0
    #[arg(long, value_name = "NAME", help_heading = "Scene")]
    pub variant: Option<String>,
    /// Take the camera once around what it looks at, in this time
    #[arg(long, value_name = "SECONDS", value_parser = parse_positive, allow_negative_numbers = true, help_heading = "Scene")]
    pub turntable: Option<f32>,
}

impl ShotOptions {
    pub fn sun(&self) -> Option<Sun> {
        self.sun.map(Option::unwrap_or_default)
    }

    /// Changes the scene, and supplies the camera and the light that it still lacks. Returns the chosen clip's number.
    pub(super) fn apply(&self, scene: &mut Scene) -> Result<Option<usize>> {
        let clip = self.clip.as_ref().map(|clip| scene.select_clip(clip)).transpose()?;
        if let Some(sun) = self.sun() {
            scene.set_sun(sun);
        }
        let fov = self.fov.map(f32::to_radians);
        scene.frame_and_light_for(&Framing { look_at: self.look_at, fov, turntable: self.turntable });
        Ok(clip)
    }
}

fn parse_look_at(text: &str) -> Result<LookAt, String> {
    let (eye, target) = text.split_once(':').ok_or("expected the eye and then the target, as in 0,2,5:0,1,0")?;
    let (eye, target) = (parse_point(eye)?, parse_point(target)?);
    match eye.distance(target) {
        0.0 => Err("the eye and the target are at the same place".into()),
        f32::INFINITY => Err("the eye is too far from the target".into()),
        _ => Ok(LookAt { eye, target }),
    }
}

fn parse_point(text: &str) -> Result<Vec3, String> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [x, y, z] => Ok(Vec3::new(parse_number(x)?, parse_number(y)?, parse_number(z)?)),
        _ => Err(format!("`{text}` is not a point: expected X,Y,Z")),
    }
}

fn parse_fov(text: &str) -> Result<f32, String> {
    let degrees = Some(parse_number(text)?).filter(|degrees| (NARROWEST_FOV..=WIDEST_FOV).contains(degrees));
    degrees.ok_or_else(|| format!("it must be from {NARROWEST_FOV} to {WIDEST_FOV} degrees"))
}

fn parse_sun(text: &str) -> Result<Sun, String> {
    let sun = match text.split_once(',') {
        Some((elevation, azimuth)) => Sun { elevation: parse_number(elevation)?, azimuth: parse_number(azimuth)? },
        None => Sun { elevation: parse_number(text)?, ..Sun::default() },
    };
    let sun = Some(sun).filter(|sun| (LOWEST_SUN..=90.0).contains(&sun.elevation));
    sun.ok_or_else(|| format!("the elevation must be from {LOWEST_SUN} to 90 degrees"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mistake_has_its_reason() {
        assert_eq!(
            parse_look_at("-1,2,3:0,0,-4"),
            Ok(LookAt { eye: Vec3::new(-1.0, 2.0, 3.0), target: -4.0 * Vec3::Z })
        );
        for (text, reason) in [
            ("1,2,3", "the eye and then the target"),
            ("1,2:0,0,0", "`1,2` is not a point"),
            ("1,2,nan:0,0,0", "`nan` is not a number"),
            ("1,2,3:1,2,3", "the same place"),
            ("1e30,0,0:0,0,0", "too far"),
        ] {
            assert!(parse_look_at(text).unwrap_err().contains(reason), "{text}");
        }
        assert_eq!(parse_sun("5,-20"), Ok(Sun { elevation: 5.0, azimuth: -20.0 }));
        assert!(parse_sun("91").is_err() && parse_fov("0").is_err() && parse_fov("180").is_err());
    }
}
