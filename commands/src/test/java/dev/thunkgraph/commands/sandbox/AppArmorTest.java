package dev.thunkgraph.commands.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AppArmorTest {
  @Test
  void theRemedyIsGivenOnlyWhereItIsTheCause(@TempDir Path temp) throws Exception {
    Path restriction = temp.resolve("restriction");
    String program = Files.createFile(temp.resolve("bwrap")).toRealPath().toString();
    assertThat(Sandbox.explain("denied", program, restriction)).isEqualTo("denied");
    Files.writeString(restriction, "0\n");
    assertThat(Sandbox.explain("denied", program, restriction)).isEqualTo("denied");
    Files.writeString(restriction, "1\n");
    assertThat(Sandbox.explain("", program, restriction)).isEmpty();
    assertThat(Sandbox.explain("denied", program, restriction))
        .contains("AppArmor", program + " flags=(unconfined) { userns, }", "apparmor_parser -r");
  }
}
