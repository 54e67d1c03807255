GoalStatus[] status_list
