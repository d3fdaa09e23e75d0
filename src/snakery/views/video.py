"""Stream pictures through FFmpeg into video files, so that a long game needs no more memory."""

import subprocess
import tempfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import imageio_ffmpeg

from snakery.errors import InputError
from snakery.storage.files import is_closed_pipe
from snakery.views.quiet_pygame import pygame

Pictures = Iterable[pygame.Surface]

# Flat colours need little of x264, except a search that finds where each name has moved to.
X264 = "cabac=1:me=umh:subme=1:partitions=p8x8,i4x4:deblock=0"
H264 = f"-c:v libx264 -preset ultrafast -x264-params {X264} -qp 29 -movflags +faststart"
TO_YUV = "-sws_flags neighbor -pix_fmt yuv420p -colorspace smpte170m"
PIPE_BYTES = 1 << 20


def write_mp4(path: Path, pictures: Pictures, fps: float) -> None:
    _encode(pictures, fps, [*TO_YUV.split(), *H264.split(), "-f", "mp4"], path)


def write_gif(path: Path, samples: Pictures, pictures: Pictures, fps: float) -> None:
    """Choose the palette from `samples` first, so that the video never has to be stored."""
    with tempfile.TemporaryDirectory() as folder:
        palette = Path(folder, "palette.png")
        _encode(samples, fps, ["-vf", "palettegen"], palette)
        use = "paletteuse=dither=none:diff_mode=rectangle"
        _encode(pictures, fps, ["-i", str(palette), "-lavfi", use, "-f", "gif"], path)


def _encode(pictures: Pictures, fps: float, options: list[str], path: Path) -> None:
    """Pipe pictures to FFmpeg. They must have been made by `painter.new_picture`."""
    first = next(pictures := iter(pictures))
    source = "-f rawvideo -pix_fmt bgr0 -s {}x{} -r {} -i -".format(*first.get_size(), fps)
    command = [_ffmpeg(), "-v", "error", "-y", *source.split(), *options, f"file:{path}"]
    with tempfile.TemporaryFile() as log:
        encoder = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log, pipesize=PIPE_BYTES)
        assert encoder.stdin is not None
        try:
            with encoder.stdin as pipe:
                for picture in chain([first], pictures):
                    pipe.write(picture.get_buffer())  # type: ignore[call-overload]
        except BaseException as error:
            if not is_closed_pipe(error):  # If FFmpeg has ended, its log will say why.
                encoder.kill()
                raise
        finally:
            encoder.wait()
        if encoder.returncode:
            log.seek(0)
            reason = log.readline().decode(errors="replace").strip()
            raise InputError(
                f"FFmpeg could not write the video ({reason}): check the disk's space."
            )


def _ffmpeg() -> str:
    try:
        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except RuntimeError:
        raise InputError("imageio-ffmpeg has no FFmpeg for this system: install ffmpeg.") from None
