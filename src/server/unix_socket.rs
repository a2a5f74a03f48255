//! A listening Unix socket, and the file that names it.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tokio::net::{UnixListener, UnixStream};

const LOCK_ATTEMPTS: usize = 100;
const LOCK_PAUSE: Duration = Duration::from_millis(10);

/// Dropping this removes the file before it closes the socket. In the other order, a new daemon
/// could take the file for a stale one and replace it, and then lose its own.
pub struct SocketFile {
    listener: UnixListener,
    path: PathBuf,
    id: FileId,
}

impl SocketFile {
    /// Replaces the socket of a daemon that was killed, but never a live one or any other file.
    pub async fn bind(path: &Path) -> io::Result<Self> {
        let _lock = lock_folder_of(path).await;
        if is_stale_socket(path).await {
            std::fs::remove_file(path)?;
        }
        let listener = UnixListener::bind(path)?;
        Ok(Self {
            listener,
            path: path.to_owned(),
            id: FileId::of(path)?,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub async fn accept(&self) -> io::Result<UnixStream> {
        let (socket, _) = self.listener.accept().await?;
        Ok(socket)
    }
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        // A start script may have removed the file, and given its name to the next daemon.
        if FileId::of(&self.path).is_ok_and(|found| found == self.id) {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

#[derive(PartialEq, Eq)]
struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    fn of(path: &Path) -> io::Result<Self> {
        let metadata = path.symlink_metadata()?;
        Ok(Self {
            device: metadata.dev(),
            inode: metadata.ino(),
        })
    }
}

/// Whether the file is a socket on which nothing listens.
async fn is_stale_socket(path: &Path) -> bool {
    let metadata = path.symlink_metadata();
    if !metadata.is_ok_and(|metadata| metadata.file_type().is_socket()) {
        return false;
    }
    let connected = UnixStream::connect(path).await;
    connected.is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
}

/// Keeps two daemons from both replacing a stale socket.
///
/// A folder that cannot be locked does not stop the daemon from starting.
async fn lock_folder_of(path: &Path) -> Option<File> {
    let path = std::path::absolute(path).ok()?;
    let folder = File::open(path.parent()?).ok()?;
    for _ in 0..LOCK_ATTEMPTS {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_PAUSE).await,
            _ => break,
        }
    }
    Some(folder)
}
