package io.keyline.testbed.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.keyline.testbed.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SettingsReferenceTest {
  @Test
  void theManualsPageIsCurrent() throws IOException {
    Path file = Checkout.path("docs/settings.md");
    String page = SettingsReference.page();
    if (System.getProperty("settings.write") != null) {
      Files.writeString(file, page);
    }
    assertThat(Files.readAllLines(file))
        .as("docs/settings.md is stale. Run: %s", SettingsReference.COMMAND)
        .containsExactlyElementsOf(page.lines().toList());
  }

  @ParameterizedTest
  @EnumSource
  void aUserInterfaceCanDrawEverySetting(Plugin plugin) {
    Collection<ConfigKey> keys = plugin.connector().config().configKeys().values();
    assertThat(keys).extracting(key -> key.group + key.displayName).doesNotHaveDuplicates();
    assertThat(keys).extracting(key -> key.orderInGroup).doesNotHaveDuplicates();
    for (ConfigKey key : keys) {
      assertThat(key.group).as("the group of %s", key.name).isNotBlank();
      assertThat(key.displayName)
          .as("the label of %s", key.name)
          .isNotBlank()
          .isNotEqualTo(key.name);
      assertThat(key.documentation).as("the description of %s", key.name).endsWith(".");
      assertThat(SettingsReference.values(key))
          .as("the allowed values of %s, from its validator's toString", key.name)
          .isNotBlank()
          .doesNotContain("io.keyline");
    }
  }
}
