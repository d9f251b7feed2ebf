package io.keyline.key;

import io.keyline.table.Problem;
import java.util.List;

/**
 * The keys that a table's settings allow.
 *
 * @param candidates best first. The key is the first that is enforced or passes the check. Empty
 *     just when there are problems
 * @param passedOver a sentence for each declared key that cannot serve
 */
public record KeyChoice(
    List<KeyPlan> candidates, List<String> passedOver, List<Problem> problems) {}
