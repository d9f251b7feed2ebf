package io.keyline.testbed.speed;

import io.keyline.testbed.cluster.ConnectCluster;

/** The processor seconds that a worker and the stand-ins have taken since it was made. */
final class CpuMeter {
  private final ProcessHandle worker;
  private final ProcessHandle standIns = ProcessHandle.current();
  private final double workerBefore;
  private final double standInsBefore;

  CpuMeter(ConnectCluster cluster) {
    worker = ProcessHandle.of(cluster.workers().get(0).pid()).orElseThrow();
    workerBefore = seconds(worker);
    standInsBefore = seconds(standIns);
  }

  double worker() {
    return seconds(worker) - workerBefore;
  }

  double standIns() {
    return seconds(standIns) - standInsBefore;
  }

  private static double seconds(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9;
  }
}
