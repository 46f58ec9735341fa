"""The daemon's side of a run. It is a process of its own, so that its CPU time and memory are its alone."""

import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import cast

import msgspec

from edge.bench.figures import Cpu, Onboard, PassUse, Spread
from edge.bench.machine import peak_memory_mb
from edge.bench.metering import MeteredPath
from edge.bench.playing import Player, Playing
from edge.errors import HubwatchError
from edge.flight.config import Config, ModelConfig
from edge.flight.daemon import STAGES_STOP_S, supervise
from edge.flight.health import Health
from edge.flight.record.recorder import Recorder
from edge.flight.stages import Endings, Stages
from edge.heap import share_one_heap
from edge.link.config import LinkConfig
from edge.link.journal import Journal
from edge.link.publisher import Publisher
from edge.options import Backend
from edge.runtime.bundle import Precision
from edge.runtime.gpu import find_gpu
from edge.video.source import VideoSource

SUBSCRIBER_WAIT_S = 30


class BenchPlan(msgspec.Struct, frozen=True):
    playing: Playing
    bundle: str | None = None
    backend: Backend | None = None
    precision: Precision | None = None


def fly(plan: BenchPlan, folder: Path, address: str) -> Onboard:
    """The daemon with its default settings: inspection, previews and the flight record are on."""
    share_one_heap()
    model = ModelConfig(Path(plan.bundle) if plan.bundle else None, plan.backend, plan.precision)
    config = Config(state_dir=folder, link=LinkConfig(publish=address), model=model)
    player, endings = Player(plan.playing), Endings()
    source = VideoSource(player.origin)
    with ExitStack() as parts:
        journal = parts.enter_context(Journal(folder / "findings"))
        publisher = parts.enter_context(Publisher(config.link, journal))
        recorder = parts.enter_context(Recorder(config.flights_folder, config.record))
        publisher.wait_for_subscriber(SUBSCRIBER_WAIT_S)
        parts.callback(source.close)
        stages = Stages(config, source, publisher, recorder, endings, make_path=MeteredPath)
        parts.callback(stages.stop, STAGES_STOP_S)
        health = Health(stages, source, publisher, recorder, journal, greeting="")
        if failure := supervise(stages, health, endings):
            raise failure
        health.say_stopped("The run is over.")
    cpu_s = time.process_time() - player.cpu_at_start_s

    assert stages.model
    path, video = cast(MeteredPath, stages.path), source.status()
    ms_each = 1000 / path.masks
    networks_s = sum(runner.cpu_s for runner in path.runners.values())
    return Onboard(
        started_s=player.started_s,
        model=stages.model.name,
        backend=stages.model.backend.value,
        precision=stages.model.precision.value,
        gpu=find_gpu()._asdict() if stages.model.backend is Backend.TENSORRT else None,
        decoder=video.decoder,
        size=(video.width, video.height),
        offered=player.frames,
        segmented=path.masks,
        dropped=video.dropped,
        cpu_ms=Cpu(
            total=cpu_s * ms_each,
            decode=player.decode_cpu_s * ms_each,
            networks=networks_s * ms_each,
            rest=(cpu_s - player.decode_cpu_s - networks_s) * ms_each,
        ),
        passes={
            name: PassUse(runner.picture.shape[1::-1], runner.runs, runner.cpu_s * ms_each)
            for name, runner in path.runners.items()
        },
        stages_ms={stage: Spread.of(times) for stage, times in path.times.all_ms.items()},
        memory_mb=peak_memory_mb(),
        record_bytes=sum(file.stat().st_size for file in config.flights_folder.rglob("*.mcap")),
    )


if __name__ == "__main__":
    try:
        onboard = fly(msgspec.json.decode(sys.argv[1], type=BenchPlan), Path(sys.argv[2]), sys.argv[4])
        Path(sys.argv[3]).write_bytes(msgspec.json.encode(onboard))
    except (HubwatchError, OSError) as error:
        Path(sys.argv[3]).write_bytes(msgspec.json.encode(str(error)))
