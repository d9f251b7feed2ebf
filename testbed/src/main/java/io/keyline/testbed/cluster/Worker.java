package io.keyline.testbed.cluster;

import io.keyline.testbed.Folders;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One real distributed worker. */
public final class Worker {
  private final URI address = URI.create("http://" + Ports.LOOPBACK + ":" + Ports.free());
  private final ChildJvm jvm;
  private final String settingsFile;

  Worker(Path folder, Map<String, String> shared, Path oracleDriver, WorkerOptions options) {
    List<String> jvmOptions = new ArrayList<>(options.jvmOptions);
    jvmOptions.add("-Xmx" + options.heapMegabytes + "m");
    jvmOptions.add(options.release.logOption());
    // An awkward zone, so that a value that passes through it shows.
    jvmOptions.add("-Duser.timezone=Asia/Kathmandu");
    String classPath = options.release.classPath() + File.pathSeparator + oracleDriver;
    jvm = new ChildJvm(Folders.emptied(folder), jvmOptions, classPath, options.environment);
    options.release.writeLogSettings(jvm);
    Map<String, String> settings = new HashMap<>(shared);
    settings.put("listeners", address.toString());
    settings.put("rest.advertised.host.name", Ports.LOOPBACK);
    settingsFile = jvm.write("worker.properties", settings);
  }

  public URI address() {
    return address;
  }

  /** Starts it, also after {@link #kill()}, and returns when it takes requests. */
  public void start() {
    launch();
    awaitReady();
  }

  void launch() {
    jvm.start("org.apache.kafka.connect.cli.ConnectDistributed", settingsFile);
  }

  void awaitReady() {
    jvm.awaitReady(() -> ConnectApi.serves(address));
  }

  /** SIGKILL. */
  public void kill() {
    jvm.kill();
  }

  public boolean alive() {
    return jvm.alive();
  }

  public long pid() {
    return jvm.pid();
  }

  public LogFile log() {
    return jvm.log();
  }
}
