/** What a user must see, case by case. Each is an end-to-end test and a step of the demo. */
@NullMarked
package io.keyline.testbed.scenario;

import org.jspecify.annotations.NullMarked;
