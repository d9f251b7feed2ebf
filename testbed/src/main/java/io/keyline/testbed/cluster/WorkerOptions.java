package io.keyline.testbed.cluster;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How the workers of one Connect cluster run. Each method changes this object and returns it. */
public final class WorkerOptions {
  final Map<String, String> settings = new HashMap<>();
  final Map<String, String> environment = new HashMap<>();
  final List<Path> pluginFolders = new ArrayList<>();
  final List<Path> sourceJars = new ArrayList<>();
  final Map<String, Path> zips = new HashMap<>();
  final List<String> jvmOptions = new ArrayList<>(ChildJvm.QUICK_START);
  KafkaRelease release = KafkaRelease.NEWEST;
  int count = 1;
  int heapMegabytes = 1024;

  public WorkerOptions count(int workers) {
    count = workers;
    return this;
  }

  public WorkerOptions release(KafkaRelease kafka) {
    release = kafka;
    return this;
  }

  public WorkerOptions heapMegabytes(int megabytes) {
    heapMegabytes = megabytes;
    return this;
  }

  public WorkerOptions exactlyOnce() {
    return setting("exactly.once.source.support", "enabled");
  }

  /**
   * Runs with the optimizing compiler and with all of its heap from the start, as a measurement
   * needs.
   */
  public WorkerOptions fullSpeed() {
    jvmOptions.removeAll(ChildJvm.QUICK_START);
    jvmOptions.addAll(
        List.of("-XX:InitialRAMPercentage=100", "-XX:+AlwaysPreTouch", "-XX:NewRatio=1"));
    return this;
  }

  public WorkerOptions jvmOption(String option) {
    jvmOptions.add(option);
    return this;
  }

  /** Adds or replaces a line of the worker's properties file. */
  public WorkerOptions setting(String name, String value) {
    settings.put(name, value);
    return this;
  }

  /** A variable that connector settings can name as <code>${env:NAME}</code>. */
  public WorkerOptions environment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** One more entry of {@code plugin.path}: a folder of plugins, such as a converter. */
  public WorkerOptions pluginFolder(Path folder) {
    pluginFolders.add(folder.toAbsolutePath());
    return this;
  }

  /** Installs this zip in place of the one that a module has built. */
  public WorkerOptions zip(String module, Path zip) {
    zips.put(module, zip);
    return this;
  }

  /** A jar to drop into the folder of each source plugin, as a user does with a key function. */
  public WorkerOptions sourceJar(Path jar) {
    sourceJars.add(jar);
    return this;
  }
}
