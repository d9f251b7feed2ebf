package io.keyline.metrics;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One MBean of named readings, {@code io.keyline:type=TYPE,connector=NAME,...}. */
public final class Gauges implements DynamicMBean, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gauges.class);
  private static final Pattern PLAIN = Pattern.compile("[^,=:\"*?\\n]+");
  private static final Map<ObjectName, Gauges> OWNERS = new HashMap<>();

  private final ObjectName name;
  private final Map<String, Reading> readings = new LinkedHashMap<>();

  private record Reading(Class<?> type, String description, Supplier<Object> value) {}

  /**
   * Names the MBean. Add its readings, then {@link #register} it.
   *
   * @param tags further names and values, alternating
   */
  public Gauges(String type, String connector, String... tags) {
    StringBuilder text =
        new StringBuilder("io.keyline:type=" + type + ",connector=" + quote(connector));
    for (int i = 0; i < tags.length; i += 2) {
      text.append(',').append(tags[i]).append('=').append(quote(tags[i + 1]));
    }
    try {
      name = new ObjectName(text.toString());
    } catch (JMException e) {
      throw new IllegalArgumentException(text.toString(), e);
    }
  }

  private static String quote(String value) {
    return PLAIN.matcher(value).matches() ? value : ObjectName.quote(value);
  }

  public Gauges number(String attribute, String description, Supplier<Long> value) {
    readings.put(attribute, new Reading(Long.class, description, value::get));
    return this;
  }

  public Gauges text(String attribute, String description, Supplier<String> value) {
    readings.put(attribute, new Reading(String.class, description, value::get));
    return this;
  }

  /** Takes the name over from a task that is slow to stop. */
  public Gauges register() {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    synchronized (OWNERS) {
      try {
        if (server.isRegistered(name)) {
          server.unregisterMBean(name);
        }
        server.registerMBean(this, name);
        OWNERS.put(name, this);
      } catch (JMException e) {
        LOG.warn("The metrics {} cannot be shown", name, e);
      }
    }
    return this;
  }

  @Override
  public void close() {
    synchronized (OWNERS) {
      try {
        if (OWNERS.remove(name, this)) {
          ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
        }
      } catch (JMException e) {
        LOG.warn("The metrics {} cannot be removed", name, e);
      }
    }
  }

  @Override
  public Object getAttribute(String attribute) throws AttributeNotFoundException {
    Reading reading = readings.get(attribute);
    if (reading == null) {
      throw new AttributeNotFoundException(attribute);
    }
    return reading.value().get();
  }

  @Override
  public AttributeList getAttributes(String[] attributes) {
    AttributeList found = new AttributeList();
    for (String attribute : attributes) {
      Reading reading = readings.get(attribute);
      if (reading != null) {
        found.add(new Attribute(attribute, reading.value().get()));
      }
    }
    return found;
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    MBeanAttributeInfo[] attributes =
        readings.entrySet().stream()
            .map(
                e ->
                    new MBeanAttributeInfo(
                        e.getKey(),
                        e.getValue().type().getName(),
                        e.getValue().description(),
                        true,
                        false,
                        false))
            .toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(Gauges.class.getName(), "Keyline", attributes, null, null, null);
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException(attribute.getName() + " is read-only");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String action, Object[] arguments, String[] signature) {
    throw new UnsupportedOperationException(action);
  }
}
