//! Drops files on a window as a file manager does, by the XDND protocol.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ClientMessageEvent, ConnectionExt as _, EventMask, PropMode, SELECTION_NOTIFY_EVENT,
    SelectionNotifyEvent, SelectionRequestEvent, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use crate::support::wait_until;

const XDND_VERSION: u32 = 5;
const ESCAPED_IN_URIS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Returns when the window has taken the files.
pub fn drop_files(display: &str, target: u32, paths: &[PathBuf]) {
    let (server, screen) = x11rb::connect(Some(display)).unwrap();
    let atom = |name: &str| server.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let (source, root) = (server.generate_id().unwrap(), server.setup().roots[screen].root);
    server
        .create_window(0, source, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &Default::default())
        .unwrap();
    server.set_selection_owner(source, atom("XdndSelection"), CURRENT_TIME).unwrap();

    let send = |name: &str, [a, b, c, d]: [u32; 4]| {
        let message = ClientMessageEvent::new(32, target, atom(name), [source, a, b, c, d]);
        server.send_event(false, target, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    };
    send("XdndEnter", [XDND_VERSION << 24, atom("text/uri-list"), NONE, NONE]);
    send("XdndPosition", [0, 400 << 16 | 300, CURRENT_TIME, atom("XdndActionCopy")]);

    let [status, finished] = ["XdndStatus", "XdndFinished"].map(atom);
    wait_until("the window took the files", || match server.poll_for_event().unwrap() {
        Some(Event::SelectionRequest(request)) => {
            hand_over(&server, &request, paths);
            false
        }
        Some(Event::ClientMessage(reply)) => {
            assert_eq!(reply.data.as_data32()[1] & 1, 1, "the window refused the files");
            if reply.type_ == status {
                send("XdndDrop", [0, CURRENT_TIME, 0, 0]);
            }
            reply.type_ == finished
        }
        Some(Event::Error(error)) => panic!("{error:?}"),
        _ => false,
    });
}

fn hand_over(server: &RustConnection, request: &SelectionRequestEvent, paths: &[PathBuf]) {
    let line = |path: &PathBuf| {
        format!("file://{}\r\n", percent_encode(path.as_os_str().as_bytes(), ESCAPED_IN_URIS))
    };
    let list: String = paths.iter().map(line).collect();
    let SelectionRequestEvent { time, requestor, selection, target, property, .. } = *request;
    server.change_property8(PropMode::REPLACE, requestor, property, target, list.as_bytes()).unwrap();
    let notice = SelectionNotifyEvent {
        response_type: SELECTION_NOTIFY_EVENT,
        sequence: 0,
        time,
        requestor,
        selection,
        target,
        property,
    };
    server.send_event(false, requestor, EventMask::NO_EVENT, notice).unwrap().check().unwrap();
}
