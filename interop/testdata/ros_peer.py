"""The node /peer. It serves, or with the argument "call" it uses the example node and prints what it finds."""
import sys
import time

import rclpy
from example_interfaces.action import Fibonacci
from example_interfaces.srv import AddTwoInts
from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor, ParameterEvent
from rclpy.action import ActionClient, ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor


def say(*words):
    print(*words, flush=True)


def add(request, response):
    response.sum = request.a + request.b
    return response


def count(goal):
    sequence = []
    for i in range(goal.request.order):
        time.sleep(0.1)
        if goal.is_cancel_requested:
            goal.canceled()
            return Fibonacci.Result(sequence=[-1])
        sequence.append(i)
        goal.publish_feedback(Fibonacci.Feedback(sequence=sequence))
    time.sleep(0.1)
    goal.succeed()
    return Fibonacci.Result(sequence=sequence)


def serve():
    speeds = [FloatingPointRange(from_value=0.0, to_value=2.0)]
    node.declare_parameter('max_speed', 0.5, ParameterDescriptor(floating_point_range=speeds))
    node.declare_parameter('joints', ['a', 'b'])
    node.create_service(AddTwoInts, 'add_two_ints', add)
    ActionServer(
        node, Fibonacci, 'fibonacci', count, callback_group=ReentrantCallbackGroup(),
        goal_callback=lambda goal: GoalResponse.ACCEPT if goal.order >= 0 else GoalResponse.REJECT,
        cancel_callback=lambda goal: CancelResponse.ACCEPT)
    rclpy.spin(node, MultiThreadedExecutor(4))


def result(future):
    rclpy.spin_until_future_complete(node, future, timeout_sec=30)
    return future.result()


def spin_until(found):
    end = time.monotonic() + 30
    while not found() and time.monotonic() < end:
        rclpy.spin_once(node, timeout_sec=0.1)


def call():
    events = []
    node.create_subscription(ParameterEvent, '/parameter_events', events.append, 10)
    adder = node.create_client(AddTwoInts, 'add_two_ints')
    adder.wait_for_service(30)
    say('sums', all(result(adder.call_async(AddTwoInts.Request(a=i, b=7))).sum == i + 7 for i in range(100)))

    counter, feedback = ActionClient(node, Fibonacci, 'fibonacci'), []
    counter.wait_for_server(30)
    say('accepted', result(counter.send_goal_async(Fibonacci.Goal(order=-1))).accepted)
    goal = result(counter.send_goal_async(Fibonacci.Goal(order=46), feedback.append))
    spin_until(lambda: len(feedback) >= 2)
    say('canceling', len(result(goal.cancel_goal_async()).goals_canceling))
    ended = result(goal.get_result_async())
    say('status', ended.status, 'begins', *ended.result.sequence[:4])

    def changes():
        return [p for e in events if e.node == '/zdds_example' for p in e.changed_parameters]
    spin_until(changes)
    say('changed', *(f'{p.name}={p.value.double_value}' for p in changes()))


rclpy.init()
node = rclpy.create_node('peer')
call() if sys.argv[1:] == ['call'] else serve()
