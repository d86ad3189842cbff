//! A worker that makes prints of its parent's films, and renders nothing.

use std::sync::mpsc::Receiver;

use candela_device::{Device, Negative, Result, SharedMemory};

use super::denoising::Denoising;
use super::link::{Input, tell};
use super::system_error;
use crate::process::protocol::{Instruction, PrintOrder, Report};

pub(super) fn serve(device: &Device, denoising: &mut Denoising, inputs: &Receiver<Input>) -> Result<()> {
    for input in inputs {
        match input {
            Input::Instruction(Instruction::Develop(development)) => {
                denoising.with_the_best(device, development.denoiser, 0, |_| Ok(()))?;
            }
            Input::Instruction(Instruction::Print(order)) => print(device, denoising, &order)?,
            _ => break,
        }
    }
    Ok(())
}

fn print(device: &Device, denoising: &mut Denoising, order: &PrintOrder) -> Result<()> {
    let film = SharedMemory::open_read_only(order.film).map_err(system_error)?;
    let mut print = SharedMemory::open(order.print).map_err(system_error)?;
    let negative = Negative { settings: &order.settings, film: film.bytes(), strip: order.strip.as_ref() };
    denoising.with_the_best(device, order.denoiser, negative.layout().pixel_count() as u64, |filter| {
        negative.develop(device, Some((filter, order.care)), order.form, print.bytes_mut())
    })?;
    tell(&Report::Printed);
    Ok(())
}
