package dev.thunkgraph.cli.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thunkgraph.graph.history.RecordedValue;
import dev.thunkgraph.hashing.Value;
import org.junit.jupiter.api.Test;

class HistoryJsonTest {
  @Test
  void theValueNullIsTheNullOfJson() {
    assertThat(HistoryJson.of(new RecordedValue.Small(Value.of(null)))).isNull();
  }
}
