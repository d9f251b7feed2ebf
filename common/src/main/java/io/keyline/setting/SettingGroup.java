package io.keyline.setting;

import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** Adds settings to a {@link ConfigDef} under one heading, in the order that a UI draws them. */
public final class SettingGroup {
  private final ConfigDef definition;
  private final String group;

  public SettingGroup(ConfigDef definition, String group) {
    this.definition = definition;
    this.group = group;
  }

  /** Text that the user has to give. */
  public SettingGroup required(String name, String label, String doc) {
    return add(
        name,
        ConfigDef.Type.STRING,
        ConfigDef.NO_DEFAULT_VALUE,
        new ConfigDef.NonEmptyString(),
        label,
        doc);
  }

  public SettingGroup text(String name, @Nullable String fallback, String label, String doc) {
    return add(name, ConfigDef.Type.STRING, fallback, null, label, doc);
  }

  public SettingGroup password(String name, String label, String doc) {
    return add(name, ConfigDef.Type.PASSWORD, null, null, label, doc);
  }

  public SettingGroup flag(String name, boolean fallback, String label, String doc) {
    return add(name, ConfigDef.Type.BOOLEAN, fallback, null, label, doc);
  }

  public SettingGroup integer(
      String name, int fallback, int least, int most, String label, String doc) {
    return add(
        name, ConfigDef.Type.INT, fallback, ConfigDef.Range.between(least, most), label, doc);
  }

  public SettingGroup longInteger(
      String name, long fallback, long least, String label, String doc) {
    return add(name, ConfigDef.Type.LONG, fallback, ConfigDef.Range.atLeast(least), label, doc);
  }

  /** One of an enum's constants. Read it with {@link Keywords#parse}. */
  public <E extends Enum<E>> SettingGroup keyword(
      String name, E fallback, String label, String doc) {
    Keywords<E> keywords = new Keywords<>(fallback.getDeclaringClass());
    return add(name, ConfigDef.Type.STRING, Keywords.word(fallback), keywords, label, doc);
  }

  public SettingGroup add(
      String name,
      ConfigDef.Type type,
      @Nullable Object fallback,
      ConfigDef.@Nullable Validator validator,
      String label,
      String doc) {
    boolean essential =
        ConfigDef.NO_DEFAULT_VALUE.equals(fallback) || type == ConfigDef.Type.PASSWORD;
    definition.define(
        name,
        type,
        fallback,
        validator,
        essential ? ConfigDef.Importance.HIGH : ConfigDef.Importance.MEDIUM,
        doc,
        group,
        definition.names().size() + 1,
        type == ConfigDef.Type.STRING ? ConfigDef.Width.LONG : ConfigDef.Width.SHORT,
        label,
        validator instanceof ConfigDef.Recommender recommender ? recommender : null);
    return this;
  }
}
