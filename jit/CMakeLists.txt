add_subdirectory(model)
add_subdirectory(worker)
add_subdirectory(session)
