package dev.thunkgraph.commands;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The ways in which a machine may run commands. */
public enum Mode {
  SANDBOX(Isolation.SANDBOX, true),
  OLD_SANDBOX(Isolation.SANDBOX_WITHOUT_OVERLAYS, true),
  FOLDER(Isolation.FOLDER, true),
  UNOBSERVED_SANDBOX(Isolation.SANDBOX, false),
  UNOBSERVED_OLD_SANDBOX(Isolation.SANDBOX_WITHOUT_OVERLAYS, false),
  UNOBSERVED_FOLDER(Isolation.FOLDER, false);

  public final boolean sandboxed;
  public final boolean observed;
  private final Isolation isolation;

  Mode(Isolation isolation, boolean observed) {
    this.isolation = isolation;
    this.sandboxed = isolation != Isolation.FOLDER;
    this.observed = observed;
  }

  /**
   * Walking the real system takes seconds, so one of its files stands for it, with {@code more}.
   */
  public Host host(String... more) throws IOException, InterruptedException {
    Project.host(sandboxed);
    List<String> system = new ArrayList<>(List.of("/bin/sh"));
    system.addAll(List.of(more));
    Host host = new Host(isolation, observed, system, Map.of());
    if (observed) {
      Project.requireListener();
    }
    return host;
  }

  /** Whether a result is stored though nobody vouches for the command. */
  public boolean stores() {
    return sandboxed || observed;
  }
}
