//! Gives a new file the readers of an old one, and no more.

use std::fs::File;
use std::io;
use std::path::Path;

/// Makes a file that is to hold what `model` does, or with no model one with the user's usual permissions.
#[cfg(unix)]
pub(super) fn create_like(path: &Path, model: Option<&Path>) -> io::Result<File> {
    use std::fs;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    const OWNER: u32 = 0o700;
    const EVERYONE: u32 = 0o777;
    let Some((model, old)) = model.and_then(|model| Some((model, fs::metadata(model).ok()?))) else {
        return File::create_new(path);
    };
    // Whoever opens a file keeps it open, so it is private from the start.
    let file = File::options().write(true).create_new(true).mode(0o600).open(path)?;
    // Only root can give a file away. Anyone else owns what they write.
    fchown(&file, Some(old.uid()), None).ok();
    let has_group = file.metadata()?.gid() == old.gid() || fchown(&file, None, Some(old.gid())).is_ok();
    let kept = if has_group && copy_access_list(model, &file) { EVERYONE } else { OWNER };
    // This fails on a file system with no permissions, where there are none to keep.
    file.set_permissions(fs::Permissions::from_mode(old.mode() & kept)).ok();
    Ok(file)
}

/// On Windows, a new file takes its folder's access list.
#[cfg(not(unix))]
pub(super) fn create_like(path: &Path, _: Option<&Path>) -> io::Result<File> {
    File::create_new(path)
}

/// Replaces the list that the file got from its folder. Returns whether it now has the model's, or like it none.
#[cfg(target_os = "linux")]
fn copy_access_list(model: &Path, file: &File) -> bool {
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
    use rustix::io::Errno;
    const NAME: &str = "system.posix_acl_access";
    const LARGEST_ATTRIBUTE: usize = 1 << 16;
    let mut list = vec![0; LARGEST_ATTRIBUTE];
    match getxattr(model, NAME, &mut list[..]) {
        Ok(length) => fsetxattr(file, NAME, &list[..length], XattrFlags::empty()).is_ok(),
        Err(Errno::NODATA | Errno::NOTSUP) => {
            matches!(fremovexattr(file, NAME), Ok(()) | Err(Errno::NODATA | Errno::NOTSUP))
        }
        Err(_) => false,
    }
}

#[cfg(all(unix, not(target_os = "linux")))]
fn copy_access_list(_: &Path, _: &File) -> bool {
    true
}
