target_sources(plan_bench PRIVATE plan/gpgoap.c)
target_link_libraries(plan_bench PRIVATE ${CMAKE_DL_LIBS})
