//! An open socket, with TLS or without, that never blocks.

use std::{
    io::{self, ErrorKind::WouldBlock, IoSlice, Read, Write},
    net::Shutdown,
};

use mio::{event::Event, net::TcpStream};
use rustls::Connection;

/// How much of a large frame is encrypted before it is written.
const TLS_BUFFER_BYTES: usize = 32 << 10;

pub(super) struct Wire {
    pub(super) tcp: Tcp,
    tls: Option<Connection>,
}

/// A socket that makes as few system calls as it can.
pub(super) struct Tcp {
    pub(super) stream: TcpStream,
    /// Whether a read that does not fill its buffer shows that there is nothing more until the next event.
    trusts_short_reads: bool,
    is_drained: bool,
}

impl Tcp {
    pub(super) fn note(&mut self, event: &Event) {
        // The end of the stream has no event of its own if it came together with data.
        let is_ending = event.is_read_closed() || event.is_error();
        self.trusts_short_reads = cfg!(unix) && !is_ending;
        self.is_drained = false;
    }

    /// Makes reads go on until they fail, as after a write that has failed.
    pub(super) fn expect_end(&mut self) {
        (self.trusts_short_reads, self.is_drained) = (false, false);
    }
}

impl Read for Tcp {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_drained {
            return Err(WouldBlock.into());
        }
        let count = self.stream.read(buffer)?;
        self.is_drained = self.trusts_short_reads && (1..buffer.len()).contains(&count);
        Ok(count)
    }
}

impl Write for Tcp {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn write_vectored(&mut self, parts: &[IoSlice]) -> io::Result<usize> {
        match parts {
            // `send` costs less than `writev`.
            [only] => self.stream.write(only),
            _ => self.stream.write_vectored(parts),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Wire {
    pub(super) fn new(tcp: tokio::net::TcpStream, mut tls: Option<Connection>) -> io::Result<Self> {
        tls.iter_mut().for_each(|it| it.set_buffer_limit(Some(TLS_BUFFER_BYTES)));
        let stream = TcpStream::from_std(tcp.into_std()?);
        Ok(Self { tcp: Tcp { stream, trusts_short_reads: false, is_drained: false }, tls })
    }

    /// Tells the other end that nothing more will be written.
    pub(super) fn shut_down(&mut self) -> io::Result<()> {
        self.tls.iter_mut().for_each(|it| it.send_close_notify());
        self.flush()?;
        self.tcp.stream.shutdown(Shutdown::Write)
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(tls) = &mut self.tls else { return self.tcp.read(buffer) };
        loop {
            match tls.reader().read(buffer) {
                Err(error) if error.kind() == WouldBlock => {}
                read => return read,
            }
            tls.read_tls(&mut self.tcp)?;
            tls.process_new_packets().map_err(io::Error::other)?;
        }
    }
}

impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(tls) = &mut self.tls else { return self.tcp.write(bytes) };
        loop {
            match tls.writer().write(bytes)? {
                0 if tls.wants_write() => _ = tls.write_tls(&mut self.tcp)?,
                count => return Ok(count),
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        while let Some(tls) = self.tls.as_mut().filter(|it| it.wants_write()) {
            tls.write_tls(&mut self.tcp)?;
        }
        Ok(())
    }
}
