//! Whether other users could have put code where this program would load it from.

use std::fs;
use std::io;
use std::path::Path;

use crate::{Error, Result};

/// Fails unless only this user and root can change `path`, and what lies beside it if it is a file or in it if it is
/// a folder. A library's dependencies are loaded from its own folder.
pub fn check_trusted(path: &Path) -> Result<()> {
    if !path.exists() {
        return Ok(());
    }
    let untrusted = |why: String| Error::Toolchain {
        problem: format!("nothing is loaded from {}: {why}", path.display()),
        advice: "Keep it in a folder that only you can write. XDG_CACHE_HOME moves Lucerna's cache folder.".into(),
    };
    match system::open_place(path, true) {
        Ok(None) => Ok(()),
        Ok(Some(place)) => Err(untrusted(format!("other users can write to {}", place.display()))),
        Err(error) => Err(untrusted(error.to_string())),
    }
}

/// Whether only this user and root can replace `path` itself, or write to it. It does not look at a folder's contents.
pub(crate) fn is_private(path: &Path) -> bool {
    matches!(system::open_place(path, false), Ok(None))
}

/// Makes a folder, and those above it that are missing, for this user alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

#[cfg(unix)]
mod system {
    use std::ffi::{CStr, c_char};
    use std::fs::{self, Metadata};
    use std::io;
    use std::mem::MaybeUninit;
    use std::os::unix::fs::MetadataExt;
    use std::path::{Path, PathBuf};

    const GROUP_WRITES: u32 = 0o020;
    const OTHERS_WRITE: u32 = 0o002;
    const GROUP_OR_OTHERS_ENTER: u32 = 0o011;
    /// In such a folder, as in `/tmp`, only its owner can replace an entry.
    const STICKY: u32 = 0o1000;
    /// Room for the strings of one user's or one group's entry.
    const ENTRY_BYTES: usize = 4096;

    /// The first place on the way to `path`, by its links or not, that another user can change.
    pub fn open_place(path: &Path, with_neighbours: bool) -> io::Result<Option<PathBuf>> {
        let (spelled, real) = (std::path::absolute(path)?, path.canonicalize()?);
        let folder = if real.is_dir() { &real } else { real.parent().unwrap_or(&real) };
        let mut places: Vec<PathBuf> = spelled.ancestors().chain(real.ancestors()).map(Path::to_owned).collect();
        if with_neighbours {
            places.extend(fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(|file| is_library(file)));
        }
        for place in places {
            let Ok(metadata) = fs::symlink_metadata(&place) else { continue };
            let is_passed_through = metadata.is_dir() && place != folder && place != spelled;
            let is_safe = is_ours(&metadata)
                && (metadata.is_symlink() || !others_write(&metadata) || is_passed_through && is_sticky(&metadata));
            if !is_safe && !is_shielded(&place)? {
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    /// A library, or a manifest that names one.
    fn is_library(file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.contains(".so") || name.ends_with(".json")
    }

    /// Whether a folder above `place` keeps all other users out.
    fn is_shielded(place: &Path) -> io::Result<bool> {
        let Some(parent) = place.parent() else { return Ok(false) };
        let is_closed = |metadata: Metadata| is_ours(&metadata) && metadata.mode() & GROUP_OR_OTHERS_ENTER == 0;
        Ok(parent.canonicalize()?.ancestors().any(|folder| fs::metadata(folder).is_ok_and(is_closed)))
    }

    fn user() -> u32 {
        // SAFETY: the call has no preconditions.
        unsafe { libc::geteuid() }
    }

    fn is_ours(metadata: &Metadata) -> bool {
        metadata.uid() == 0 || metadata.uid() == user()
    }

    fn is_sticky(metadata: &Metadata) -> bool {
        metadata.mode() & STICKY != 0
    }

    fn others_write(metadata: &Metadata) -> bool {
        let group_writes = metadata.mode() & GROUP_WRITES != 0;
        metadata.mode() & OTHERS_WRITE != 0 || group_writes && !is_group_of_one(metadata.gid(), metadata.uid())
    }

    /// Many systems give each user a group of the same name, and let it write to all of the user's files.
    fn is_group_of_one(group_id: u32, user_id: u32) -> bool {
        let (mut user, mut group) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        let (mut user_text, mut group_text) = ([0 as c_char; ENTRY_BYTES], [0 as c_char; ENTRY_BYTES]);
        let (mut found_user, mut found_group) = (std::ptr::null_mut(), std::ptr::null_mut());
        // SAFETY: each call gets a buffer of the stated length. It leaves its result null, or points it at an entry
        // whose strings, and whose list of members, are terminated and lie in that buffer.
        unsafe {
            libc::getpwuid_r(user_id, user.as_mut_ptr(), user_text.as_mut_ptr(), ENTRY_BYTES, &mut found_user);
            libc::getgrgid_r(group_id, group.as_mut_ptr(), group_text.as_mut_ptr(), ENTRY_BYTES, &mut found_group);
            found_user.as_ref().zip(found_group.as_ref()).is_some_and(|(user, group)| {
                let name = CStr::from_ptr(user.pw_name);
                let members = (0..).map(|index| group.gr_mem.add(index).read_unaligned());
                let mut members = members.take_while(|member| !member.is_null());
                name == CStr::from_ptr(group.gr_name) && members.all(|member| CStr::from_ptr(member) == name)
            })
        }
    }
}

/// Windows keeps the cache in the user's profile, which others cannot enter.
#[cfg(not(unix))]
mod system {
    pub fn open_place(_: &std::path::Path, _: bool) -> std::io::Result<Option<std::path::PathBuf>> {
        Ok(None)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn set_mode(path: &Path, mode: u32) {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    }

    #[test]
    fn whatever_lets_others_change_a_library_is_named() {
        let top = tempfile::tempdir_in("/tmp").unwrap();
        let (outer, inner) = (top.path().join("outer"), top.path().join("outer/inner"));
        let (library, neighbour, link) = (inner.join("a.so"), inner.join("b.so.1"), top.path().join("link"));
        fs::create_dir_all(&inner).unwrap();
        std::os::unix::fs::symlink(&inner, &link).unwrap();
        [&library, &neighbour].iter().for_each(|file| fs::write(file, "").unwrap());
        [top.path(), &outer, &inner, &library, &neighbour].iter().for_each(|place| set_mode(place, 0o755));
        check_trusted(&library).unwrap();

        for (place, mode) in [(&outer, 0o757), (&inner, 0o1777), (&library, 0o666), (&neighbour, 0o666)] {
            set_mode(place, mode);
            for path in [&library, &link.join("a.so")] {
                let message = check_trusted(path).unwrap_err().to_string();
                assert!(message.contains(&format!("{}\n", place.file_name().unwrap().display())), "{message}");
            }
            set_mode(top.path(), 0o700);
            check_trusted(&library).unwrap();
            [top.path(), place].iter().for_each(|place| set_mode(place, 0o755));
        }
    }
}
