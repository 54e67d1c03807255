"""The node /robot, which the tests of the zdds tool, tf2, /rosout and images talk to.

It prints a line for each thing that it hears, and obeys lines of its input.
"""
import array
import sys
import threading
import time

import rclpy
from example_interfaces.action import Fibonacci
from example_interfaces.srv import AddTwoInts
from geometry_msgs.msg import TransformStamped
from rcl_interfaces.msg import Log
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.serialization import serialize_message
from rmw_dds_common.msg import NodeEntitiesInfo  # every ROS has it, and zdds does not bundle it
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, Range
from tf2_msgs.msg import TFMessage

printing = threading.Lock()


def say(*words):
    with printing:
        print(*words, flush=True)


def add(request, response):
    response.sum = request.a + request.b
    return response


def count(goal):
    sequence = []
    for i in range(goal.request.order):
        if goal.is_cancel_requested:
            say('canceled')
            goal.canceled()
            return Fibonacci.Result(sequence=[-1])
        sequence.append(i)
        goal.publish_feedback(Fibonacci.Feedback(sequence=sequence))
        time.sleep(0.1)
    goal.succeed()
    return Fibonacci.Result(sequence=sequence + [99])


def transforms(parent, child, x):
    t = TransformStamped(child_frame_id=child)
    t.header.frame_id, t.header.stamp = parent, node.get_clock().now().to_msg()
    t.transform.translation.x = x
    return TFMessage(transforms=[t])


def hear_transforms(message):
    for t in message.transforms:
        say('transform', t.header.frame_id, t.child_frame_id, t.transform.translation.x, t.transform.rotation.w)


def tick():
    moving.publish(transforms('map', 'base', 10.0))
    ranges.publish(Range(range=1.5))
    entities.publish(NodeEntitiesInfo(node_name='hello'))
    clock.publish(Clock(clock=rclpy.time.Time(seconds=1234).to_msg()))


def call():
    client = node.create_client(AddTwoInts, 'add')
    say('available', client.wait_for_service(timeout_sec=20))
    say('sum', client.call(AddTwoInts.Request(a=40, b=2)).sum)
    node.destroy_client(client)


def send_images(n):
    image = serialize_message(Image(height=1080, width=1920, data=array.array('B', bytes(range(256)) * 24300)))
    for _ in range(n):
        images.publish(image)
        time.sleep(1 / 3)


rclpy.init()
node = rclpy.create_node('robot')
latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
node.declare_parameter('speed', 0.5)
node.declare_parameter('joints', ['hip'])
node.create_service(AddTwoInts, 'add', add)
ActionServer(node, Fibonacci, 'count', count, cancel_callback=lambda _: CancelResponse.ACCEPT, callback_group=ReentrantCallbackGroup())
moving, static = node.create_publisher(TFMessage, 'tf', 100), node.create_publisher(TFMessage, 'tf_static', latched)
ranges, entities = node.create_publisher(Range, 'range', 10), node.create_publisher(NodeEntitiesInfo, 'entities', 10)
clock, images = node.create_publisher(Clock, 'clock', 10), node.create_publisher(Image, 'image', 10)
node.create_subscription(TFMessage, 'tf', hear_transforms, 100)
node.create_subscription(TFMessage, 'tf_static', hear_transforms, latched)
node.create_subscription(Log, 'rosout', lambda m: say('log', m.name, m.level, m.msg), latched)
node.create_subscription(Range, 'range_in', lambda m: say('range', m.range), 10)
node.create_subscription(NodeEntitiesInfo, 'entities_in', lambda m: say('entities', m.node_name), 10)
node.create_subscription(Image, 'image_in', lambda payload: say('image', len(payload) // 1000), 10, raw=True)
static.publish(transforms('base', 'laser', 1.0))
node.create_timer(0.2, tick)
executor = MultiThreadedExecutor(4)
executor.add_node(node)
threading.Thread(target=executor.spin, daemon=True).start()
say('ready')
for line in sys.stdin:
    command, *arguments = line.split()
    if command == 'call':
        call()
    elif command == 'images':
        send_images(int(arguments[0]))
    elif command == 'warn':
        node.get_logger().warning(arguments[0])
