//! Seeded property tests of the host's decoder. `ENGINEBAY_FUZZ_CASES` raises the number of cases.

use std::io::{self, Read};
use std::time::Duration;

use bytemuck::Pod;
use enginebay_api::{Area, BatchBuffer, Failure, Feature, Output, Reason};
use fastrand::Rng;

use super::frame::HEADER;
use super::reply::{self, Refusal};
use super::{Changes, FrameError, FrameReader, Malformed, Reader, Request, Writer};
use crate::fault::Fault;

const EXCHANGE: u32 = 7;

fn seeds() -> impl Iterator<Item = (u64, Rng)> {
    let cases = std::env::var("ENGINEBAY_FUZZ_CASES").map_or(20_000, |cases| cases.parse().unwrap());
    (0..cases).map(|seed| (seed, Rng::with_seed(seed)))
}

fn bytes(rng: &mut Rng, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rng.fill(&mut bytes);
    bytes
}

fn value<T: Pod>(rng: &mut Rng) -> T {
    bytemuck::pod_read_unaligned(&bytes(rng, size_of::<T>()))
}

fn list<T: Pod>(rng: &mut Rng) -> Vec<T> {
    (0..rng.usize(..4)).map(|_| value(rng)).collect()
}

fn text(rng: &mut Rng) -> Vec<u8> {
    match rng.usize(..12) {
        0..4 => rng.choice(Feature::ALL).unwrap().name().into(),
        4 => b"\x1b[31m\x1b]0;\x07\r\n".into(),
        length => bytes(rng, length - 5),
    }
}

fn some_output(rng: &mut Rng) -> Output {
    let mut output = Output::default();
    (output.bodies, output.touches) = (list(rng), list(rng));
    (output.contacts, output.reactions) = (list(rng), list(rng));
    output
}

fn write_output(output: &Output, out: &mut Writer) {
    out.list(&output.bodies).list(&output.touches).list(&output.contacts).list(&output.reactions);
}

/// A few items, each of them written by `write`.
fn several(rng: &mut Rng, out: &mut Writer, mut write: impl FnMut(&mut Rng, &mut Writer)) {
    out.each(&vec![(); rng.usize(..4)], |out, ()| write(rng, out));
}

#[derive(Clone, Copy)]
enum Kind {
    Step,
    Statistics,
    Cells,
    Saved,
    Description,
    Refusal,
}

/// A frame as a sound worker could send it.
fn sound_frame(rng: &mut Rng, kind: Kind) -> Vec<u8> {
    let mut writer = Writer::default();
    let out = reply::write_done(writer.begin(EXCHANGE));
    let texts = |rng: &mut Rng, out: &mut Writer, count| (0..count).for_each(|_| _ = out.bytes(&text(rng)));
    match kind {
        Kind::Step => {
            write_output(&some_output(rng), out.value(rng.u64(..)));
            texts(rng, out, 1);
        }
        Kind::Statistics => {
            several(rng, out, |rng, out| _ = out.bytes(&text(rng)).value(rng.u32(..3)).value(rng.u64(..)));
        }
        Kind::Saved => _ = out.flag(true).value(rng.u64(..1 << 30)),
        Kind::Cells => _ = out.list(&list::<Area>(rng)),
        Kind::Description => {
            texts(rng, out, 3);
            several(rng, out, |rng, out| {
                out.bytes(&text(rng)).value(rng.u32(..4));
                texts(rng, out, 2);
            });
            several(rng, out, |rng, out| texts(rng, out, 2));
            several(rng, out, |rng, out| {
                texts(rng, out, 2);
                out.value(rng.u32(..3)).value(value::<[f64; 3]>(rng));
                several(rng, out, |rng, out| texts(rng, out, 1));
            });
        }
        Kind::Refusal => {
            let failure = Failure::new(Reason::Crashed, String::from_utf8_lossy(&text(rng)));
            reply::write_refusal(out.begin(EXCHANGE), &Refusal::Reported(failure));
        }
    }
    writer.finish().to_vec()
}

fn damage(rng: &mut Rng, frame: &mut Vec<u8>) {
    let at = rng.usize(..frame.len());
    match rng.u32(..6) {
        0 => frame[at] ^= 1 << rng.u32(..8),
        1 => frame.truncate(at.max(HEADER)),
        2 => _ = frame.splice(at..at, text(rng)),
        3 => frame[at] = frame[at].wrapping_add(4),
        _ => {
            let edges = [0, 1, 3, 4, 1024, 1025, 4097, 1 << 30, i32::MAX as u32, u32::MAX - 3, u32::MAX];
            let word = rng.choice(edges).unwrap().to_ne_bytes();
            frame[at / 4 * 4..].iter_mut().zip(word).for_each(|(byte, new)| *byte = new);
        }
    }
    // Mostly keep the header honest, or the damage would never get past it.
    if rng.u32(..8) > 0 {
        let length = (frame.len() - HEADER) as u32;
        frame[HEADER - 4..HEADER].copy_from_slice(&length.to_ne_bytes());
    }
}

/// Hands its bytes over in pieces of any size.
struct Trickle<'a>(&'a [u8], Rng);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = self.1.usize(1..200).min(buffer.len());
        self.0.read(&mut buffer[..most])
    }
}

fn receive<'a>(frames: &'a mut FrameReader, frame: &[u8], rng: &mut Rng) -> Result<Reader<'a>, FrameError> {
    frames.receive(&mut Trickle(frame, rng.fork()), EXCHANGE)
}

/// Decodes a payload, and returns every text in it, with the bytes in its lists.
fn decode(payload: Reader, kind: Kind) -> Result<(Vec<String>, usize), Fault> {
    reply::read(payload, |from| -> Result<_, Malformed> {
        Ok(match kind {
            Kind::Step | Kind::Refusal => {
                let mut output = Output::default();
                reply::step(from, &mut output)?;
                let size = size_of_val(&output.bodies[..]) + size_of_val(&output.contacts[..]);
                (output.notice.split('\n').map(str::to_owned).collect(), size)
            }
            Kind::Statistics => (reply::statistics(from)?.into_iter().map(|s| s.name.into()).collect(), 0),
            Kind::Saved => reply::saved(from).map(|_| (Vec::new(), 0))?,
            Kind::Cells => (Vec::new(), size_of_val(&reply::cells(from)?[..])),
            Kind::Description => {
                let description = reply::description(from)?;
                let mut texts = Vec::from_iter(reply::flaw(&description));
                texts.extend([description.name, description.version, description.summary]);
                texts.extend(description.claims.into_iter().flat_map(|claim| [claim.term, claim.note]));
                texts.extend(
                    description.concepts.into_iter().flat_map(|concept| [concept.name, concept.term]),
                );
                texts.extend(
                    description.settings.into_iter().flat_map(|setting| [setting.name, setting.help]),
                );
                (texts, 0)
            }
        })
    })
}

#[test]
fn damaged_replies_are_refused_or_read_safely() {
    let mut frames = FrameReader::default();
    let (mut read, mut refused) = (0, 0);
    for (seed, mut rng) in seeds() {
        let kind = rng
            .choice([
                Kind::Step,
                Kind::Statistics,
                Kind::Cells,
                Kind::Saved,
                Kind::Description,
                Kind::Refusal,
            ])
            .unwrap();
        let mut frame = sound_frame(&mut rng, kind);
        let sound = decode(receive(&mut frames, &frame, &mut rng).unwrap(), kind);
        assert!(matches!(sound, Ok(_) | Err(Fault::Reported(_))), "seed {seed}: {sound:?}");

        (0..rng.u32(1..4)).for_each(|_| damage(&mut rng, &mut frame));
        let Ok(payload) = receive(&mut frames, &frame, &mut rng) else { continue };
        match decode(payload, kind) {
            Ok((texts, size)) => {
                read += 1;
                assert!(size < frame.len(), "seed {seed}: more came out than went in");
                assert!(!texts.concat().contains(char::is_control), "seed {seed}: {texts:?}");
            }
            Err(Fault::BadOutput(message))
            | Err(Fault::Refused(Failure { message, .. }) | Fault::Reported(Failure { message, .. })) => {
                refused += 1;
                assert!(!message.replace('\n', "").contains(char::is_control), "seed {seed}: {message:?}");
            }
            Err(other) => panic!("seed {seed}: decoding gave {other:?}"),
        }
    }
    assert!(read > refused / 10 && refused > read / 10, "{read} were read and {refused} refused");
}

#[test]
fn a_tick_crosses_bit_for_bit() {
    let (mut frames, mut sent, mut again) = (FrameReader::default(), Writer::default(), Writer::default());
    for (seed, mut rng) in seeds().take(2000) {
        let rng = &mut rng;
        let batch = BatchBuffer {
            world: value(rng),
            removed_joints: list(rng),
            removed_bodies: list(rng),
            added_bodies: list(rng),
            shapes: list(rng),
            changed_bodies: list(rng),
            changed_shapes: list(rng),
            added_joints: list(rng),
            changed_joints: list(rng),
            impulses: list(rng),
            forces: list(rng),
        };
        let changes = Changes { batch: batch.as_batch(), surfaces: &list(rng), joints: &list(rng) };
        let request = Request::Step(Some(changes), value(rng));
        request.write(sent.begin(EXCHANGE));
        let received = Request::read(receive(&mut frames, sent.finish(), rng).unwrap()).unwrap();
        // NaN is not equal to itself, so compare the printed and the written forms.
        assert_eq!(format!("{received:?}"), format!("{request:?}"), "seed {seed}");
        received.write(again.begin(EXCHANGE));
        assert_eq!(again.finish(), sent.finish(), "seed {seed}");

        let (output, mut copy) = (some_output(rng), Output::default());
        write_output(&output, reply::write_done(sent.begin(EXCHANGE)).value(seed));
        let payload = receive(&mut frames, sent.bytes(b"").finish(), rng).unwrap();
        let time = reply::read(payload, |from| reply::step(from, &mut copy)).unwrap();
        assert_eq!((time, format!("{copy:?}")), (Duration::from_nanos(seed), format!("{output:?}")));
    }
}
